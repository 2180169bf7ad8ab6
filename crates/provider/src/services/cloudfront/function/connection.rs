//! `aws_cloudfront_connection_function`.

use aws_sdk_cloudfront::types::{self as aws, FunctionStage};
use engine::{arn, spelling};

use super::code;
use super::life::staged_life;
use super::runs::{self, Runs};
use super::stages::{self, Definition, Goal, Stage, Stages};
use crate::services::cloudfront::tags;
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;

/// Code that accepts or refuses a viewer's connection during mutual TLS.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct ConnectionFunction {
    /// Its name, unique in the account.
    #[tf(required, replace, check = length(1..=64))]
    name: String,
    /// Its JavaScript, of at most 10 KB.
    #[tf(required, spelling = spelling::text_file)]
    connection_function_code: String,
    /// Its settings.
    #[tf(block)]
    connection_function_config: Settings,
    /// Whether to publish each change to the LIVE stage, and to wait until its distributions run it.
    #[tf(optional, computed, default = false)]
    publish: bool,
    /// Every tag, with the provider's defaults.
    #[tf(computed, label)]
    tags_all: Tags,
    /// Its ARN.
    #[tf(computed)]
    connection_function_arn: String,
    /// The ETag of the DEVELOPMENT stage.
    #[tf(computed, volatile)]
    etag: String,
    /// The ETag of the LIVE stage.
    #[tf(computed, volatile)]
    live_stage_etag: Option<String>,
    /// Whether it is published and in use. A move between `UNASSOCIATED` and `DEPLOYED` is recorded
    /// only when the function is next applied.
    #[tf(computed, volatile)]
    status: String,
    /// Its id.
    #[tf(computed)]
    id: String,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct Settings {
    /// A note on what it is for.
    #[tf(required)]
    comment: String,
    /// The JavaScript runtime.
    #[tf(required, check = known(aws::FunctionRuntime::values()))]
    runtime: String,
    /// The key value store that it reads.
    #[tf(block)]
    key_value_store_association: Option<Association>,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct Association {
    /// The store's ARN.
    #[tf(required, check = parses(arn::check))]
    key_value_store_arn: String,
}

impl Versioned for ConnectionFunction {
    const SPEC: Spec = Spec::exact("aws_cloudfront_connection_function").minutes(90);
    const NOUN: &str = "connection function";
    const ARN_IN: &str = Self::CONNECTION_FUNCTION_ARN.name;

    staged_life!(
        Runs::OnConnections,
        Self::CONNECTION_FUNCTION_CODE,
        "connectionHandler"
    );

    calls! {
        remove: delete_connection_function.id;
    }

    fn post(&self, cx: &Context) -> Result<impl Sending<Reply<Self>>> {
        let request = (cx.cloudfront().create_connection_function())
            .name(&self.name)
            .connection_function_config(self.definition().config()?)
            .connection_function_code(self.definition().blob())
            .set_tags(tags::for_create(&self.tags_all)?);
        let sending = request.send();
        Ok(sending.map_ok(|reply| {
            (
                reply
                    .connection_function_summary
                    .map(runs::of_connection_function),
                reply.e_tag,
            )
        }))
    }

    async fn inspect(&mut self, held: &Version<Self>, cx: &Context) -> Result<bool> {
        let stages = Stages::read(Runs::OnConnections, held.object.clone(), cx).await?;
        let etag = self.live_stage_etag.as_deref().unwrap_or_default();
        let mut shown = stages
            .shown(&self.definition(), etag, self.publish, cx)
            .await?;
        let store = shown.definition.stores.pop_first();
        self.connection_function_code = shown.definition.code;
        self.connection_function_config = Settings {
            comment: shown.definition.comment,
            runtime: shown.definition.runtime,
            key_value_store_association: store.map(|key_value_store_arn| Association {
                key_value_store_arn,
            }),
        };
        self.publish = shown.is_published;
        self.live_stage_etag = stages.live_etag();
        self.status = stages::settled_status(&self.status, &held.head.status);
        Ok(shown.is_under_way)
    }
}

impl ConnectionFunction {
    fn definition(&self) -> Definition {
        let settings = &self.connection_function_config;
        let stores = settings.key_value_store_association.iter();
        Definition {
            code: self.connection_function_code.clone(),
            comment: settings.comment.clone(),
            runtime: settings.runtime.clone(),
            stores: stores
                .map(|store| store.key_value_store_arn.clone())
                .collect(),
        }
    }

    fn goal(&self) -> Goal {
        match self.publish {
            true => Goal::Served,
            false => Goal::Drafted,
        }
    }
}
