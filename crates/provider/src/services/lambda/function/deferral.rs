//! Deleting a function, now or once Lambda@Edge lets go of it.

use engine::arn;
use engine::deferred::{self, Deferrable, Remote};
use engine::log;
use jiff::Timestamp;

use super::attachments::{self, Attachments};
use super::{Function, read, schedule};
use crate::services::cloudfront::usage;
use crate::services::lambda::policy::FunctionPolicy;
use crate::services::lambda::reference::FunctionRef;
use crate::services::lambda::{EDGE_REGION, edge_role, tags};
use crate::services::prelude::*;
use crate::services::tagging;

/// What went with a deleted function, in words.
struct Lost(Vec<String>);

/// Set by the plan of a create, whose private state the delete of a replacement gets.
pub const REPLACED: Note<()> = Note::new("replaced");

impl Function {
    pub(super) async fn delete_or_defer(&self, cx: &Context) -> Result {
        self.replace_security_groups(cx).await?;
        let lost = match cx.note(REPLACED) {
            Some(()) => cx.optional(self.attachments(cx)).await,
            None => Lost(Vec::new()),
        };
        deferred::delete::<Self>(&self.arn, cx).await?;
        cx.remember(&self.attachments_key(), lost).await;
        Ok(())
    }

    /// A resource that names the function only by its name sees no change when the function is replaced.
    pub(super) async fn warn_of_lost_attachments(&self, cx: &Context) {
        let lost = cx.recall::<Lost>(&self.attachments_key()).await;
        if let Some(lost) = lost.filter(|lost| !lost.0.is_empty()) {
            cx.warn(
                format!("Replacing {} also deleted what was attached to it", self.name()),
                format!(
                    "These went with the old function: {}. Apply again now to put back those that Terraform manages. \
                     To have them replaced with the function, refer to it by its arn, or add it to their \
                     replace_triggered_by.",
                    lost.0.join(", ")
                ),
            );
        }
    }

    /// Our own roles outlive the functions that serve as them. Another provider's do not.
    pub(super) async fn warn_of_role(&self, cx: &Context) {
        if self.skip_destroy
            || cx.region() != EDGE_REGION
            || edge_role::is_managed(&self.role, cx).await
        {
            return;
        }
        let Some(user) = usage::users_at_risk(&self.arn, cx).await.pop() else {
            return;
        };
        cx.warn(
            format!("The distribution {user} still runs {}", self.name()),
            format!(
                "The function serves until the distribution lets go, but this provider block does not manage its role, {}. \
                 If this plan deletes that role or its policies first, viewers get errors meanwhile. \
                 Add `lifecycle {{ create_before_destroy = true }}` to the function and the role.",
                self.role
            ),
        );
    }

    async fn replace_security_groups(&self, cx: &Context) -> Result {
        let groups = &self.replacement_security_group_ids;
        let mut moved = self.clone();
        match &mut moved.vpc_config {
            Some(vpc)
                if self.replace_security_groups_on_destroy
                    && !groups.is_empty()
                    && !vpc.is_void() =>
            {
                vpc.security_group_ids = groups.clone();
            }
            _ => return Ok(()),
        }
        let written = moved.send_settings(&[Self::VPC_CONFIG.name], cx).await?;
        moved.settled(&written, cx).await.map(drop)
    }

    /// As far as they can be read: they are only for a warning.
    async fn attachments(&self, cx: &Context) -> Lost {
        let policy = FunctionPolicy {
            function: &self.arn,
            qualifier: None,
        };
        let statements = policy.statements(cx).await.unwrap_or_default();
        let grants = statements
            .iter()
            .map(|each| format!("the permission {:?}", each.id()));
        let aliases = attachments::aliases(&self.arn, cx)
            .await
            .unwrap_or_default();
        let aliases = aliases
            .iter()
            .map(|each| format!("the alias {:?}", each.name().unwrap_or_default()));
        Lost(grants.chain(aliases).collect())
    }

    fn attachments_key(&self) -> String {
        format!("attachments of {}", self.arn)
    }
}

impl Deferrable for Function {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_lambda_function";
    const NOUN: &str = "Lambda function";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);
    const LINGERING: &str =
        "No distribution uses it, but its Lambda@Edge replicas remain, from minutes to hours.";

    fn key(&self) -> &str {
        &self.arn
    }

    async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
        self.fit_into(&marked.arn, cx).await
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        let cx = &cx.in_region(EDGE_REGION);
        let mut users = BTreeSet::from_iter(usage::users(vec![remote.arn.clone()], cx).await?);
        let of_urls = attachments::origin_users(&remote.arn, cx).await;
        users.extend(of_urls.permitted()?.unwrap_or_default());
        Ok(Vec::from_iter(users))
    }

    async fn is_lingering(remote: &Remote, cx: &Context) -> Result<bool> {
        let replicas = cx
            .recent("replicas", edge_role::versions(Some(EDGE_REGION), cx))
            .await?;
        let mut masters = replicas.iter().filter_map(|each| each.master_arn());
        Ok(masters.any(|arn| FunctionRef::parse(arn).unqualified == remote.arn))
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        // Lambda@Edge exists nowhere else.
        if arn::partition(cx.region()) != arn::partition(EDGE_REGION) {
            return Ok(Vec::new());
        }
        let cx = &cx.in_region(EDGE_REGION);
        let arns = match tagging::tagged("lambda:function", cx).await {
            Ok(arns) => arns,
            Err(error) => {
                log::info(format_args!("looking at each function for marks. {error}"));
                read::all(cx)
                    .await?
                    .into_iter()
                    .filter_map(|each| each.function_arn)
                    .collect()
            }
        };
        Ok(arns.iter().map(|arn| remote(arn)).collect())
    }

    async fn look(arn: &str, cx: &Context) -> Result<Remote> {
        let live = read::get(arn, cx).await?;
        Ok(Remote {
            tags: live.tags(),
            ..remote(live.arn())
        })
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let cx = cx.at_home_of(&remote.arn);
        cx.call(|| {
            cx.lambda()
                .delete_function()
                .function_name(&remote.arn)
                .send()
        })
        .await
        .map(drop)
    }

    async fn deferred(remote: &Remote, at: Timestamp, cx: &Context) -> Option<String> {
        let mut sentences = Vec::new();
        if let Some(role) = &cx.session.settings.cleanup_role_arn {
            let scheduled = schedule::create(&remote.arn, role, at, cx).await;
            sentences.push(scheduled.unwrap_or_else(|error| {
                format!("\n\nIts cleanup could not be scheduled. {error}")
            }));
        }
        let close = async { Attachments::of(&remote.arn, cx).await?.close(cx).await };
        if let Err(error) = close.await {
            sentences.push(format!(
                "\n\nAny URL or public permission that it has may still be open. {error}"
            ));
        }
        Some(sentences.concat())
    }

    async fn released(remote: &Remote, cx: &Context) {
        schedule::delete(&remote.arn, cx).await;
    }
}

fn remote(arn: &str) -> Remote {
    Remote {
        id: arn.to_owned(),
        name: FunctionRef::parse(arn).name.to_owned(),
        arn: arn.to_owned(),
        ..Remote::default()
    }
}
