//! `aws_cloudwatch_log_group`.

use aws_sdk_cloudwatchlogs::types as aws;
use engine::names;

use super::tags;
use crate::services::prelude::*;

const RETENTIONS: [i32; 23] = [
    0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922,
    3288, 3653,
];

/// A log group, such as `/aws/lambda/NAME` for a function.
#[derive(Block, Default, Clone, Debug, PartialEq)]
#[tf(canonical = LogGroup::without_fixed_retention)]
pub struct LogGroup {
    /// The group's name. Without one, a unique name is made.
    #[tf(optional, computed, replace, check = length(1..=512), check = name())]
    name: String,
    /// The beginning of a unique name.
    #[tf(optional, computed, replace, check = length(0..=512 - names::SUFFIX_LENGTH), check = name())]
    name_prefix: String,
    /// The group's class, which sets its price and features.
    #[tf(optional, computed, replace, check = known(aws::LogGroupClass::values()))]
    log_group_class: Option<String>,
    /// How many days to keep events, or 0 for ever. The class `DELIVERY` has no choice.
    #[tf(optional, default = 0, check = at_least(0))]
    retention_in_days: i32,
    /// The ARN of a KMS key that encrypts new events.
    #[tf(optional)]
    pub(super) kms_key_id: Option<String>,
    /// Whether AWS refuses to delete the group.
    #[tf(optional, computed, reset_to = false)]
    deletion_protection_enabled: bool,
    /// Whether a destroy leaves the group and its events in AWS.
    #[tf(optional, default = false, local)]
    skip_destroy: bool,
    /// The tags, with the provider's `default_tags`.
    #[tf(optional, computed, label)]
    pub(super) tags_all: Tags,
    /// The group's ARN, without `:*` at its end.
    #[tf(computed)]
    arn: String,
    /// The group's name.
    #[tf(optional, computed)]
    id: String,
}

/// Narrows a listing of log groups.
#[derive(Block, Default)]
pub struct Filter {}

impl Resource for LogGroup {
    const SPEC: Spec = Spec::legacy("aws_cloudwatch_log_group")
        .regional()
        .identity(&["name"]);

    fn check(config: &View<Self>, report: &Report) {
        names::check_choice(
            &config.get(Self::NAME),
            &config.get(Self::NAME_PREFIX),
            report,
        );
        let retention = config.get(Self::RETENTION_IN_DAYS);
        if retention
            .known()
            .is_some_and(|days| !RETENTIONS.contains(&days))
        {
            let detail = format!(
                "AWS is known to take only {RETENTIONS:?}. The value is sent as written, in case that has changed."
            );
            report.add(retention.warning("Unfamiliar retention_in_days", detail));
        }
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.name = names::given_or_unique(&self.name, Some(&self.name_prefix));
        let namesake = cx.namesake(describe(&self.name, cx)).await;
        if let Namesake::Found(_) = namesake {
            let taken = Error::taken(format!("the log group \"{}\"", self.name), &self.name);
            return Err(
                taken.advise("Lambda makes a function's log group when the function first runs.")
            );
        }
        let request = cx
            .logs()
            .create_log_group()
            .log_group_name(&self.name)
            .set_log_group_class(self.log_group_class.to_aws()?)
            .set_kms_key_id(self.kms_key_id.clone())
            .set_deletion_protection_enabled(self.deletion_protection_enabled.then_some(true))
            .set_tags(tags::if_any(&self.tags_all));
        let send = || async { request.clone().send().await.map(drop) };
        let recover = || async {
            match namesake.is_unseen() {
                true => Ok(None),
                false => describe(&self.name, cx).await.map(|_| Some(())),
            }
        };
        cx.create(send, recover).await?;
        self.id = self.name.clone();
        cx.commit();
        if self.retention_in_days != 0 {
            self.send_retention(cx).await?;
        }
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.take_in(&describe(&self.name, cx).await?, cx).await
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        let (logs, name) = (cx.logs(), &self.name);
        if cx.changed(Self::RETENTION_IN_DAYS) {
            self.send_retention(cx).await?;
        }
        match &self.kms_key_id {
            _ if !cx.changed(Self::KMS_KEY_ID) => {}
            Some(key) => drop(
                cx.call(|| {
                    logs.associate_kms_key()
                        .log_group_name(name)
                        .kms_key_id(key)
                        .send()
                })
                .await?,
            ),
            None => drop(
                cx.call(|| logs.disassociate_kms_key().log_group_name(name).send())
                    .await?,
            ),
        }
        if cx.changed(Self::DELETION_PROTECTION_ENABLED) {
            let request = logs
                .put_log_group_deletion_protection()
                .log_group_identifier(name);
            let request = request.deletion_protection_enabled(self.deletion_protection_enabled);
            cx.call(|| request.clone().send()).await?;
        }
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        if self.skip_destroy {
            return Ok(());
        }
        let deleted = cx
            .call(|| {
                cx.logs()
                    .delete_log_group()
                    .log_group_name(&self.name)
                    .send()
            })
            .await;
        deleted.map_err(|error| match self.deletion_protection_enabled {
            true => error.advise("Apply deletion_protection_enabled = false first."),
            false => error,
        })?;
        // A function that still runs makes its group again, and that one is not waited out.
        let soon = &cx.within(std::time::Duration::from_secs(5));
        soon.until_unseen(|| describe(&self.name, soon)).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        if id.contains([':', ' ', '*']) {
            return Err(Error::bad_import_id(id, "the log group's name"));
        }
        Ok(Self {
            name: id.to_owned(),
            ..Self::default()
        })
    }
}

impl Listable for LogGroup {
    type Filter = Filter;

    async fn list(_: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let groups = cx.pages(|token| page(None, token, cx)).await?;
        let names = groups.into_iter().filter_map(|group| group.log_group_name);
        Ok(names
            .map(|name| {
                (
                    name.clone(),
                    Self {
                        name,
                        ..Self::default()
                    },
                )
            })
            .collect())
    }
}

pub async fn describe(name: &str, cx: &Context) -> Result<aws::LogGroup> {
    let is_it = |group: &aws::LogGroup| group.log_group_name() == Some(name);
    let until_found = |token| async move {
        let (groups, next) = page(Some(name), token, cx).await?;
        let next = next.filter(|_| !groups.iter().any(is_it));
        Ok((groups, next))
    };
    let group = cx.pages(until_found).await?.into_iter().find(is_it);
    group.ok_or_else(|| Error::gone(format!("log group \"{name}\" in {}", cx.region())))
}

impl LogGroup {
    pub(super) async fn take_in(&mut self, group: &aws::LogGroup, cx: &Context) -> Result {
        self.name = FromAws::from_aws(group.log_group_name());
        self.name_prefix = names::prefix_of(&self.name).unwrap_or_default().to_owned();
        self.id = self.name.clone();
        self.arn = group
            .arn()
            .unwrap_or_default()
            .trim_end_matches(":*")
            .to_owned();
        self.log_group_class = FromAws::from_aws(group.log_group_class());
        self.retention_in_days = group.retention_in_days().unwrap_or_default();
        self.kms_key_id = group.kms_key_id.clone();
        self.deletion_protection_enabled = group.deletion_protection_enabled().unwrap_or_default();
        self.tags_all = tags::read(&self.arn, cx).await?;
        Ok(())
    }

    async fn send_retention(&self, cx: &Context) -> Result {
        let (logs, name) = (cx.logs(), &self.name);
        match self.retention_in_days {
            _ if self.has_fixed_retention() => Ok(()),
            0 => cx
                .call(|| logs.delete_retention_policy().log_group_name(name).send())
                .await
                .map(drop),
            days => {
                let request = logs
                    .put_retention_policy()
                    .log_group_name(name)
                    .retention_in_days(days);
                cx.call(|| request.clone().send()).await.map(drop)
            }
        }
    }

    fn has_fixed_retention(&self) -> bool {
        self.log_group_class.as_deref() == Some(aws::LogGroupClass::Delivery.as_str())
    }

    fn without_fixed_retention(&mut self) {
        if self.has_fixed_retention() {
            self.retention_in_days = 0;
        }
    }
}

async fn page(
    prefix: Option<&str>,
    token: Option<String>,
    cx: &Context,
) -> Result<(Vec<aws::LogGroup>, Option<String>)> {
    let request = cx.logs().describe_log_groups().set_next_token(token);
    let request = request.set_log_group_name_prefix(prefix.map(str::to_owned));
    let reply = cx.call(|| request.clone().send()).await?;
    Ok((reply.log_groups.unwrap_or_default(), reply.next_token))
}

fn name() -> tfplugin::check::Check {
    tfplugin::check::matches(r"[\w./#-]*", "made of letters, digits and `_./#-`")
}
