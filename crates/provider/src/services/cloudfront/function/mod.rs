//! `aws_cloudfront_function`, and what connection functions share with it.

mod code;
mod connection;
mod lookup;
mod stages;

use aws_sdk_cloudfront::primitives::Blob;
use aws_sdk_cloudfront::types::{self as aws, FunctionStage};
use futures_util::TryFutureExt;

pub use connection::ConnectionFunction;
pub use lookup::FunctionLookup;

use super::creation::{self, Named};
use super::listing::list_all;
use super::tags;
use crate::services::prelude::*;
use engine::arn;
use engine::deferred::{self, Deferrable, Remote};
use engine::spelling;
use stages::{Definition, Goal, Shown, Stage, Staged, Stages};

/// A CloudFront Function. An apply returns once viewers get its new code.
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

impl Resource for Function {
    const SPEC: Spec = Spec::legacy(Self::TYPE_NAME)
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(90);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    fn check(config: &View<Self>, report: &Report) {
        code::check(&config.get(Self::CODE), "handler", report);
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let definition = self.definition();
        let request = cx
            .cloudfront()
            .create_function()
            .name(&self.name)
            .function_config(definition.config()?)
            .function_code(definition.blob());
        let send = || {
            request
                .clone()
                .send()
                .map_ok(|reply| reply.function_summary.map(|made| made.name))
        };
        let made = creation::create(self, send, cx).await?;
        self.id.clone_from(&made.id);
        cx.commit();
        made.retag(&Tags::new(), cx).await?;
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
            definition,
            is_published,
        } = stages.shown(known, cx);
        let function = &stages.draft.remote;
        tags::notice_mark(&function.arn, cx).await?;
        *self = Self {
            name: function.name.clone(),
            code: definition.code,
            runtime: definition.runtime,
            comment: definition.comment,
            key_value_store_associations: definition.stores,
            publish: is_published,
            wait_for_deployment: self.wait_for_deployment,
            arn: function.arn.clone(),
            etag: function.etag.clone(),
            live_stage_etag: stages.live_etag().unwrap_or_default(),
            status: stages::settled_status(&self.status, &stages.draft.status),
            id: function.id.clone(),
        };
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.deploy(cx).await?;
        Ok(Written::Sent)
    }

    async fn delete(&self, cx: &Context) -> Result {
        deferred::delete::<Self>(&self.id, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        let name = id.rsplit_once(":function/").map_or(id, |(_, name)| name);
        Ok(Self {
            id: name.to_owned(),
            ..Self::default()
        })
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

    async fn deploy(&mut self, cx: &Context) -> Result {
        let goal = match (self.publish, self.wait_for_deployment) {
            (false, _) => Goal::Drafted,
            (true, false) => Goal::Published,
            (true, true) => Goal::Served,
        };
        self.status = stages::deploy::<Self>(&self.id, &self.definition(), goal, cx).await?;
        Ok(())
    }
}

impl Staged for Function {
    async fn all(stage: FunctionStage, cx: &Context) -> Result<Vec<Stage>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_functions().stage(stage),
            reply.function_list.items
        )?;
        listed
            .into_iter()
            .map(|summary| stage_of(Some(summary), None))
            .collect()
    }

    async fn describe(name: &str, stage: FunctionStage, cx: &Context) -> Result<Stage> {
        let request = cx.cloudfront().describe_function().name(name).stage(stage);
        let reply = cx.call(|| request.clone().send()).await?;
        stage_of(reply.function_summary, reply.e_tag)
    }

    async fn code(name: &str, stage: FunctionStage, cx: &Context) -> Result<Option<Blob>> {
        let request = cx.cloudfront().get_function().name(name).stage(stage);
        Ok(cx.call(|| request.clone().send()).await?.function_code)
    }

    async fn write(draft: &Stage, wanted: &Definition, cx: &Context) -> Result {
        let request = cx
            .cloudfront()
            .update_function()
            .name(&draft.remote.id)
            .if_match(&draft.remote.etag)
            .function_config(wanted.config()?)
            .function_code(wanted.blob());
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn publish(draft: &Stage, cx: &Context) -> Result<Stage> {
        let request = cx
            .cloudfront()
            .publish_function()
            .name(&draft.remote.id)
            .if_match(&draft.remote.etag);
        stage_of(
            cx.call(|| request.clone().send()).await?.function_summary,
            None,
        )
    }
}

impl Deferrable for Function {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_function";
    const NOUN: &str = "CloudFront Function";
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

    async fn look(name: &str, cx: &Context) -> Result<Remote> {
        Ok(Self::describe(name, FunctionStage::Development, cx)
            .await?
            .remote)
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let request = cx
            .cloudfront()
            .delete_function()
            .name(&remote.id)
            .if_match(&remote.etag);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        // Its id is a name, which another type's object may have as its id.
        crate::services::cloudfront::usage::users(vec![remote.arn.clone()], cx).await
    }
}

impl Named for Function {
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        Self::look(&self.name, cx).await.found()
    }
}

/// What distributions call the published functions, of both kinds, that read a key value store.
pub async fn readers_of(store_arn: &str, cx: &Context) -> Result<Vec<String>> {
    let reads_it = |stage: &Stage| stage.definition.stores.contains(store_arn);
    let functions = Function::all(FunctionStage::Live, cx).await?.into_iter();
    let by_arn = functions.filter(reads_it).map(|stage| stage.remote.arn);
    // Most credentials have no say in connection functions.
    let connection_functions = ConnectionFunction::all(FunctionStage::Live, cx)
        .await
        .unwrap_or_default();
    let by_id = connection_functions
        .into_iter()
        .filter(reads_it)
        .map(|stage| stage.remote.id);
    Ok(by_arn.chain(by_id).collect())
}

fn stage_of(summary: Option<aws::FunctionSummary>, etag: Option<String>) -> Result<Stage> {
    let summary = summary.ok_or_else(|| Error::incomplete("the function"))?;
    let metadata = summary
        .function_metadata
        .ok_or_else(|| Error::incomplete("the function's ARN"))?;
    Ok(Stage {
        remote: Remote {
            id: summary.name.clone(),
            name: summary.name,
            arn: metadata.function_arn,
            etag: etag.unwrap_or_default(),
            ..Remote::default()
        },
        status: summary.status.unwrap_or_default(),
        modified: Some(metadata.last_modified_time),
        definition: Definition::without_code(summary.function_config.as_ref()),
    })
}
