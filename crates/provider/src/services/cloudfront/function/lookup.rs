//! The data source `aws_cloudfront_function`.

use aws_sdk_cloudfront::types::FunctionStage;

use super::{Function, Runs, stages};
use crate::services::prelude::*;
use crate::wire;

/// One stage of a CloudFront Function.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct FunctionLookup {
    /// The function's name.
    #[tf(required)]
    name: String,
    /// The stage to read.
    #[tf(required, check = known(FunctionStage::values()))]
    stage: String,
    #[tf(
        flatten,
        computed,
        except(name, id, etag, status, publish, wait_for_deployment, live_stage_etag)
    )]
    function: Function,
    /// The stage's ETag.
    #[tf(computed)]
    etag: String,
    /// `UNPUBLISHED`, `IN_PROGRESS`, `UNASSOCIATED` or `DEPLOYED`.
    #[tf(computed)]
    status: String,
    /// When the stage last changed, in RFC 3339.
    #[tf(computed)]
    last_modified_time: String,
    /// The function's name.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for FunctionLookup {
    const SPEC: Spec = Spec::legacy("aws_cloudfront_function");

    async fn read(&mut self, cx: &Context) -> Result {
        let stage =
            stages::fetch(Runs::OnRequests, &self.name, self.stage.as_str().into(), cx).await?;
        crate::services::cloudfront::tags::notice_mark(&stage.head.arn, cx).await?;
        self.function = Function {
            code: stage.definition.code,
            runtime: stage.definition.runtime,
            comment: stage.definition.comment,
            key_value_store_associations: stage.definition.stores,
            arn: stage.head.arn,
            ..Function::default()
        };
        self.etag = stage.etag;
        self.status = stage.head.status;
        self.last_modified_time = wire::timestamp(stage.head.modified.as_ref());
        self.id = stage.head.id;
        Ok(())
    }
}
