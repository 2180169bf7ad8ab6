//! `aws_lambda_function`.

mod attachments;
mod blocks;
mod data;
mod deferral;
mod handler;
mod plan;
mod read;
pub mod retention;
mod revival;
mod rollout;
mod schedule;
mod schema;
mod unserved;
mod versions;
mod write;

pub use data::{FunctionData, FunctionsData};
pub use schema::Function;

use super::reference::{self, FunctionRef};
use super::tags;
use crate::services::prelude::*;

/// The hash of the code that Terraform last deployed.
const DEPLOYED: Note<String> = Note::new("deployed");
/// Set from the first write of a change until its version is published.
const UNPUBLISHED: Note<()> = Note::new("unpublished");

impl Resource for Function {
    const SPEC: Spec = Spec::legacy("aws_lambda_function")
        .regional()
        .addressed_by(reference::ADDRESS)
        .identity(&[Self::FUNCTION_NAME.name])
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete]);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    fn check(config: &View<Self>, report: &Report) {
        plan::check(config, report);
        unserved::remember_written(config);
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        plan::adjust(plan, cx).await
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        self.warn_of_role(cx).await;
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.create_or_revive(cx).await?;
        self.warn_of_lost_attachments(cx).await;
        Ok(Written::Shown)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.refresh(cx).await?;
        self.forget_announcements(cx);
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        self.apply_changes(prior, cx).await?;
        self.prune(cx).await;
        if prior.code_signing_config_arn != self.code_signing_config_arn {
            engine::deferred::finish(cx).await;
        }
        Ok(Written::Shown)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        if self.skip_destroy {
            return Ok(());
        }
        self.delete_or_defer(cx).await
    }

    fn import(id: &str) -> Result<Self> {
        let function = FunctionRef::parse(id);
        if reference::check(id).is_err() || function.qualifier.is_some() {
            return Err(Error::bad_import_id(
                id,
                "the function's name or ARN, with no version or alias",
            ));
        }
        Ok(Self {
            function_name: function.name.to_owned(),
            ..Self::default()
        })
    }
}

impl Listable for Function {
    type Filter = Everything;

    async fn list(_: Everything, cx: &Context) -> Result<Vec<(String, Self)>> {
        let names = read::all(cx)
            .await?
            .into_iter()
            .filter_map(|each| each.function_name);
        names
            .map(|name| Ok((name.clone(), Self::import(&name)?)))
            .collect()
    }
}

/// Every function in a region.
#[derive(Block, Default)]
pub struct Everything {}
