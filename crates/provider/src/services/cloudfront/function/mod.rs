//! `aws_cloudfront_function`, and what connection functions share with it.

mod code;
mod connection;
mod life;
mod lookup;
mod runs;
mod stages;

use aws_sdk_cloudfront::types::{self as aws, FunctionStage};
use engine::{arn, spelling};

use super::{tags, usage};
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;
use life::staged_life;
use stages::{Definition, Goal, Stages};

pub use connection::ConnectionFunction;
pub use lookup::FunctionLookup;
pub use runs::Runs;
pub use stages::Publication;
pub use stages::Stage;

/// A CloudFront Function. An apply tries its new code, publishes it, and returns once viewers get it.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Function {
    /// Its name, unique in the account.
    #[tf(required, replace, check = length(1..=64))]
    name: String,
    /// Its JavaScript, of at most 10 KB.
    #[tf(required, spelling = spelling::text_file)]
    code: String,
    /// The JavaScript runtime.
    #[tf(required, check = known(aws::FunctionRuntime::values()))]
    runtime: String,
    /// A note on what it is for.
    #[tf(optional)]
    comment: String,
    /// The ARN of the key value store that it reads. CloudFront allows one.
    #[tf(optional, check = parses(arn::check))]
    key_value_store_associations: BTreeSet<String>,
    /// Whether to publish each change to the LIVE stage, and to treat other code there as drift.
    #[tf(optional, default = true)]
    publish: bool,
    /// Whether an apply waits until the function and its distributions serve the published code.
    #[tf(optional, local, default = true)]
    wait_for_deployment: bool,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// The ETag of the DEVELOPMENT stage.
    #[tf(computed, volatile)]
    etag: String,
    /// The ETag of the LIVE stage.
    #[tf(computed, volatile)]
    live_stage_etag: String,
    /// `UNPUBLISHED`, `IN_PROGRESS`, `UNASSOCIATED` or `DEPLOYED`. A move between the last two is
    /// recorded only when the function is next applied. The data source has the current one.
    #[tf(computed, volatile)]
    status: String,
    /// Its name.
    #[tf(optional, computed)]
    id: String,
}

impl Versioned for Function {
    const SPEC: Spec = Spec::legacy("aws_cloudfront_function")
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(90);
    const NOUN: &str = "CloudFront Function";
    const GETS_BY_NAME: bool = true;

    staged_life!(Runs::OnRequests, Self::CODE, "handler");

    calls! {
        remove: delete_function.name;
    }

    fn post(&self, cx: &Context) -> Result<impl Sending<Reply<Self>>> {
        let request = (cx.cloudfront().create_function())
            .name(&self.name)
            .function_config(self.definition().config()?)
            .function_code(self.definition().blob());
        let sending = request.send();
        Ok(sending.map_ok(|reply| {
            (
                reply.function_summary.and_then(runs::of_function),
                reply.e_tag,
            )
        }))
    }

    async fn inspect(&mut self, held: &Version<Self>, cx: &Context) -> Result<bool> {
        let stages = Stages::read(Runs::OnRequests, held.object.clone(), cx).await?;
        let shown = stages
            .shown(&self.definition(), &self.live_stage_etag, self.publish, cx)
            .await?;
        Definition {
            code: self.code,
            comment: self.comment,
            runtime: self.runtime,
            stores: self.key_value_store_associations,
        } = shown.definition;
        self.publish = shown.is_published;
        self.live_stage_etag = stages.live_etag().unwrap_or_default();
        self.status = stages::settled_status(&self.status, &held.head.status);
        Ok(shown.is_under_way)
    }

    fn import(id: &str) -> Result<Self> {
        let name = id.rsplit_once(":function/").map_or(id, |(_, name)| name);
        Ok(Self {
            id: name.to_owned(),
            ..Self::default()
        })
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        // Its id is a name, which another type's object may have as its id.
        usage::users(vec![remote.arn.clone()], cx).await
    }
}

impl Function {
    fn definition(&self) -> Definition {
        Definition {
            code: self.code.clone(),
            comment: self.comment.clone(),
            runtime: self.runtime.clone(),
            stores: self.key_value_store_associations.clone(),
        }
    }

    fn goal(&self) -> Goal {
        match (self.publish, self.wait_for_deployment) {
            (false, _) => Goal::Drafted,
            (true, false) => Goal::Published,
            (true, true) => Goal::Served,
        }
    }
}

/// What distributions call the published functions, of both kinds, that read a key value store.
pub async fn readers_of(store_arn: &str, cx: &Context) -> Result<Vec<String>> {
    let reads_it = |stage: &Stage| stage.definition.stores.contains(store_arn);
    let functions = Runs::OnRequests.all(FunctionStage::Live, cx).await?;
    let by_arn = functions.into_iter().filter(reads_it).map(|it| it.head.arn);
    // Most credentials have no say in connection functions.
    let others = Runs::OnConnections.all(FunctionStage::Live, cx);
    let others = cx.optional(others).await.unwrap_or_default();
    let by_id = others.into_iter().filter(reads_it).map(|it| it.head.id);
    Ok(by_arn.chain(by_id).collect())
}
