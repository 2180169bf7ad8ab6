//! `aws_cloudfront_connection_function`.

use aws_sdk_cloudfront::primitives::Blob;
use aws_sdk_cloudfront::types::{self as aws, FunctionStage};
use engine::arn;
use engine::deferred::{self, Deferrable, Remote};
use engine::spelling;
use futures_util::TryFutureExt;

use super::code;
use super::stages::{self, Definition, Goal, Shown, Stage, Staged, Stages};
use crate::services::cloudfront::creation::{self, Named};
use crate::services::cloudfront::listing::list_all;
use crate::services::cloudfront::tags;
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

impl Resource for ConnectionFunction {
    const SPEC: Spec = Spec::exact(Self::TYPE_NAME).minutes(90);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    fn check(config: &View<Self>, report: &Report) {
        code::check(
            &config.get(Self::CONNECTION_FUNCTION_CODE),
            "connectionHandler",
            report,
        );
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let definition = self.definition();
        let request = cx
            .cloudfront()
            .create_connection_function()
            .name(&self.name)
            .connection_function_config(definition.config()?)
            .connection_function_code(definition.blob())
            .set_tags(tags::for_create(&self.tags_all)?);
        let send = || {
            request
                .clone()
                .send()
                .map_ok(|reply| reply.connection_function_summary.map(|made| made.id))
        };
        let made = creation::create(self, send, cx).await?;
        self.id.clone_from(&made.id);
        cx.commit();
        made.retag(&self.tags_all, cx).await?;
        self.deploy(cx).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let stages = Stages::read::<Self>(&self.id, cx).await?;
        let known = Shown {
            definition: self.definition(),
            is_published: self.publish,
        };
        let Shown {
            mut definition,
            is_published,
        } = stages.shown(known, cx);
        let function = &stages.draft.remote;
        let store = definition.stores.pop_first();
        *self = Self {
            name: function.name.clone(),
            connection_function_code: definition.code,
            connection_function_config: Settings {
                comment: definition.comment,
                runtime: definition.runtime,
                key_value_store_association: store.map(|key_value_store_arn| Association {
                    key_value_store_arn,
                }),
            },
            publish: is_published,
            tags_all: tags::read(&function.arn, cx).await?,
            connection_function_arn: function.arn.clone(),
            etag: function.etag.clone(),
            live_stage_etag: stages.live_etag(),
            status: stages::settled_status(&self.status, &stages.draft.status),
            id: function.id.clone(),
        };
        deferred::notice_tags(&function.arn, &self.tags_all, cx);
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.deploy(cx).await?;
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.connection_function_arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        deferred::delete::<Self>(&self.id, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: id.to_owned(),
            ..Self::default()
        })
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

    async fn deploy(&mut self, cx: &Context) -> Result {
        let goal = if self.publish {
            Goal::Served
        } else {
            Goal::Drafted
        };
        self.status = stages::deploy::<Self>(&self.id, &self.definition(), goal, cx).await?;
        Ok(())
    }
}

impl Staged for ConnectionFunction {
    async fn all(stage: FunctionStage, cx: &Context) -> Result<Vec<Stage>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_connection_functions().stage(stage),
            reply.connection_functions
        )?;
        listed
            .into_iter()
            .map(|summary| stage_of(Some(summary), None))
            .collect()
    }

    async fn describe(id: &str, stage: FunctionStage, cx: &Context) -> Result<Stage> {
        let request = cx
            .cloudfront()
            .describe_connection_function()
            .identifier(id)
            .stage(stage);
        let reply = cx.call(|| request.clone().send()).await?;
        stage_of(reply.connection_function_summary, reply.e_tag)
    }

    async fn code(id: &str, stage: FunctionStage, cx: &Context) -> Result<Option<Blob>> {
        let request = cx
            .cloudfront()
            .get_connection_function()
            .identifier(id)
            .stage(stage);
        Ok(cx
            .call(|| request.clone().send())
            .await?
            .connection_function_code)
    }

    async fn write(draft: &Stage, wanted: &Definition, cx: &Context) -> Result {
        let request = cx
            .cloudfront()
            .update_connection_function()
            .id(&draft.remote.id)
            .if_match(&draft.remote.etag)
            .connection_function_config(wanted.config()?)
            .connection_function_code(wanted.blob());
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn publish(draft: &Stage, cx: &Context) -> Result<Stage> {
        let request = cx
            .cloudfront()
            .publish_connection_function()
            .id(&draft.remote.id)
            .if_match(&draft.remote.etag);
        stage_of(
            cx.call(|| request.clone().send())
                .await?
                .connection_function_summary,
            None,
        )
    }
}

impl Deferrable for ConnectionFunction {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_connection_function";
    const NOUN: &str = "connection function";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);

    fn key(&self) -> &str {
        &self.id
    }

    async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
        stages::fit::<Self>(&marked.id, self.definition(), self.publish, cx).await
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        stages::every_function::<Self>(cx).await
    }

    async fn look(id: &str, cx: &Context) -> Result<Remote> {
        Ok(Self::describe(id, FunctionStage::Development, cx)
            .await?
            .remote)
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let request = cx
            .cloudfront()
            .delete_connection_function()
            .id(&remote.id)
            .if_match(&remote.etag);
        cx.call(|| request.clone().send()).await.map(drop)
    }
}

impl Named for ConnectionFunction {
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        creation::listed_as::<Self>(&self.name, cx).await
    }
}

fn stage_of(
    summary: Option<aws::ConnectionFunctionSummary>,
    etag: Option<String>,
) -> Result<Stage> {
    let summary = summary.ok_or_else(|| Error::incomplete("the function"))?;
    Ok(Stage {
        remote: Remote {
            id: summary.id,
            name: summary.name,
            arn: summary.connection_function_arn,
            etag: etag.unwrap_or_default(),
            ..Remote::default()
        },
        status: summary.status,
        modified: Some(summary.last_modified_time),
        definition: Definition::without_code(summary.connection_function_config.as_ref()),
    })
}
