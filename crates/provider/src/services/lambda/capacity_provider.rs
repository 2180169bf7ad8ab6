//! `aws_lambda_capacity_provider`.

use aws_sdk_lambda::operation::create_capacity_provider::CreateCapacityProviderOutput;
use aws_sdk_lambda::types as aws;
use aws_sdk_lambda::types::CapacityProviderState as State;
use engine::arn;
use engine::deferred::{self, Deferrable, Remote};

use super::{listed, tags};
use crate::services::prelude::*;

/// The EC2 instances on which Lambda runs the functions that name it.
///
/// Import it by its name.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::CreateCapacityProvider, read = aws::CapacityProvider)]
pub struct CapacityProvider {
    /// The capacity provider's name.
    #[tf(required, replace)]
    #[wire(only(create), name = capacity_provider_name)]
    name: String,
    /// Where the instances run.
    #[tf(block, replace)]
    vpc_config: Network,
    /// How Lambda is allowed to manage them.
    #[tf(block, replace)]
    permissions_config: Permissions,
    /// Which instances may be used: one object with `architectures`, and `allowed_instance_types` or `excluded_instance_types`.
    #[tf(optional, computed, replace)]
    instance_requirements: Option<Instances>,
    /// How their number changes: one object with `scaling_mode`, `max_vcpu_count` and `scaling_policies`.
    #[tf(optional, computed, reset)]
    capacity_provider_scaling_config: Option<Scaling>,
    /// The key that encrypts their data.
    #[tf(optional, replace, check = parses(arn::check))]
    kms_key_arn: Option<String>,
    /// All tags, the provider's defaults included.
    #[tf(computed, label)]
    #[wire(only(create), name = tags)]
    tags_all: Tags,
    /// The capacity provider's ARN.
    #[tf(computed, resume)]
    #[wire(name = capacity_provider_arn)]
    arn: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CapacityProviderVpcConfig)]
pub struct Network {
    /// The instances' subnets.
    #[tf(required)]
    subnet_ids: BTreeSet<String>,
    /// Their security groups.
    #[tf(required)]
    security_group_ids: BTreeSet<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CapacityProviderPermissionsConfig)]
pub struct Permissions {
    /// The role as which Lambda starts and stops instances.
    #[tf(required, check = parses(arn::check))]
    capacity_provider_operator_role_arn: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::InstanceRequirements)]
pub struct Instances {
    /// The processor architectures.
    #[tf(optional)]
    architectures: Option<Vec<String>>,
    /// The only instance types to use.
    #[tf(optional, unordered)]
    allowed_instance_types: Option<Vec<String>>,
    /// The instance types never to use.
    #[tf(optional, unordered)]
    excluded_instance_types: Option<Vec<String>>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CapacityProviderScalingConfig)]
pub struct Scaling {
    /// `Auto`, or `Manual` to follow the policies.
    #[tf(optional)]
    scaling_mode: Option<String>,
    /// The most vCPUs of all instances together.
    #[tf(optional)]
    #[wire(name = max_v_cpu_count)]
    max_vcpu_count: Option<i32>,
    /// The metrics to hold steady.
    #[tf(optional)]
    scaling_policies: Option<Vec<ScalingPolicy>>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::TargetTrackingScalingPolicy)]
pub struct ScalingPolicy {
    /// The metric.
    #[tf(required)]
    predefined_metric_type: String,
    /// The value to hold it at.
    #[tf(required)]
    target_value: f64,
}

/// Lists every capacity provider.
#[derive(Block, Default)]
pub struct Filter {}

impl Resource for CapacityProvider {
    const SPEC: Spec = Spec::exact(Self::TYPE_NAME)
        .regional()
        .identity(&["name"])
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(30);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let namesake = cx
            .optional_if_absent(get(&self.name, cx))
            .await
            .found()
            .permitted()?;
        if let Some(Some(held)) = &namesake
            && self.revive(held, cx).await?
        {
            return Ok(Written::Sent);
        }
        let request = self.fill(cx.lambda().create_capacity_provider())?;
        let recover = || async {
            let made = Some(get(&self.name, cx).await?)
                .filter(|held| namesake.is_some() && self.fits(held));
            Ok(made.map(|made| {
                CreateCapacityProviderOutput::builder()
                    .capacity_provider(made)
                    .build()
            }))
        };
        cx.create(|| request.clone().send(), recover).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let held = get(&self.name, cx).await?;
        if held.state == State::Pending && !self.arn.is_empty() {
            cx.needs_apply();
        }
        self.take_in(&held);
        self.tags_all = tags::read(&self.arn, cx).await?;
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        if cx.changed(Self::CAPACITY_PROVIDER_SCALING_CONFIG) {
            self.send_scaling(cx).await?;
        }
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn wait(&mut self, cx: &Context) -> Result {
        let what = format!("the capacity provider {} to be Active", self.name);
        let poll = || async {
            match get(&self.name, cx).await.found()?.map(|held| held.state) {
                Some(State::Active) => Ok(Status::Done(())),
                Some(State::Failed) => Err(Error::new(
                    format!("The capacity provider {} failed", self.name),
                    "AWS gives no reason. Check its subnets, its security groups and its operator role.",
                )),
                Some(state) => Ok(Status::waiting(state)),
                None => Ok(Status::waiting("not shown yet")),
            }
        };
        cx.wait(LAMBDA_POLLS, &what, poll).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        if !self.remove_once_unused(cx).await? {
            deferred::delete::<Self>(&self.arn, cx).await?;
        }
        self.await_deletion(cx).await
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            name: tags::unread(id).name,
            ..Self::default()
        })
    }
}

impl Listable for CapacityProvider {
    type Filter = Filter;

    async fn list(_filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let all = Self::candidates(cx).await?.into_iter();
        all.map(|each| Ok((each.name, Self::import(&each.arn)?)))
            .collect()
    }
}

impl Deferrable for CapacityProvider {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_lambda_capacity_provider";
    const NOUN: &str = "capacity provider";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);
    const LINGERING: &str = "A function, or one of its versions, still uses it.";

    fn key(&self) -> &str {
        &self.arn
    }

    async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
        Ok(match self.fits(&get(&marked.name, cx).await?) {
            true => Fit::Same,
            false => Fit::Impossible("Its network, role, instances and key cannot be changed."),
        })
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let all = listed!(
            cx,
            cx.lambda().list_capacity_providers(),
            capacity_providers
        )?;
        let staying = all.iter().filter(|each| each.state != State::Deleting);
        Ok(staying
            .map(|each| tags::unread(&each.capacity_provider_arn))
            .collect())
    }

    async fn look(arn: &str, cx: &Context) -> Result<Remote> {
        tags::look(arn, cx).await
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let cx = cx.at_home_of(&remote.arn);
        let request = cx
            .lambda()
            .delete_capacity_provider()
            .capacity_provider_name(&remote.name);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn is_lingering(remote: &Remote, cx: &Context) -> Result<bool> {
        let cx = cx.at_home_of(&remote.arn);
        let request = cx.lambda().list_function_versions_by_capacity_provider();
        let request = request.capacity_provider_name(&remote.name);
        Ok(!cx
            .call(|| request.clone().send())
            .await?
            .function_versions()
            .is_empty())
    }

    async fn users(_remote: &Remote, _cx: &Context) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

impl CapacityProvider {
    /// Takes over a marked one of the same name. Says no once the name is free, and fails if it stays taken.
    async fn revive(&mut self, held: &aws::CapacityProvider, cx: &Context) -> Result<bool> {
        if held.state == State::Deleting {
            return self.await_deletion(cx).await.map(|()| false);
        }
        let Some(remote) = deferred::claim(self, &held.capacity_provider_arn, cx).await? else {
            return Ok(false);
        };
        cx.commit();
        let change = TagChange::afresh(&remote.tags.unwrap_or_default(), &self.tags_all);
        tags::change(&remote.arn, &change, cx).await?;
        self.send_scaling(cx).await.map(|()| true)
    }

    /// A deleted function holds it for some minutes. Says no if one that stays does, or if time runs out.
    async fn remove_once_unused(&self, cx: &Context) -> Result<bool> {
        let poll = || async {
            match Self::remove(&tags::unread(&self.arn), cx).await {
                Err(error) if error.is_in_use() && self.has_live_version(cx).await => {
                    Ok(Status::Done(false))
                }
                Err(error) if error.is_in_use() => {
                    Ok(Status::waiting("held by a deleted function"))
                }
                removed => removed.map(|()| Status::Done(true)),
            }
        };
        let patient = match cx.has_own_timeout() {
            true => cx.clone(),
            false => cx.within(std::time::Duration::from_mins(5)),
        };
        match patient
            .wait(
                Pace::SLOW,
                "Lambda to let go of the capacity provider",
                poll,
            )
            .await
        {
            Err(error) if error.is_timeout() => Ok(false),
            outcome => outcome,
        }
    }

    async fn has_live_version(&self, cx: &Context) -> bool {
        let request = cx.lambda().list_function_versions_by_capacity_provider();
        let request = request.capacity_provider_name(&self.name);
        let reply = cx.optional(cx.call(|| request.clone().send())).await;
        let mut versions = reply.iter().flat_map(|reply| reply.function_versions());
        versions.any(|version| version.state != aws::State::Deleting)
    }

    async fn send_scaling(&self, cx: &Context) -> Result {
        let automatic = aws::CapacityProviderScalingConfig::builder()
            .scaling_mode(aws::CapacityProviderScalingMode::Auto);
        let scaling = self
            .capacity_provider_scaling_config
            .to_aws()?
            .unwrap_or_else(|| automatic.build());
        let request = cx
            .lambda()
            .update_capacity_provider()
            .capacity_provider_name(&self.name);
        let request = request.capacity_provider_scaling_config(scaling);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn await_deletion(&self, cx: &Context) -> Result {
        let poll = || async {
            Ok(match get(&self.name, cx).await.found()? {
                Some(held) if held.state == State::Deleting => Status::waiting(held.state),
                _ => Status::Done(()),
            })
        };
        cx.until_deleted(
            LAMBDA_POLLS,
            &format!("the capacity provider {}", self.name),
            poll,
        )
        .await
    }

    fn take_in(&mut self, held: &aws::CapacityProvider) {
        let given = self.capacity_provider_scaling_config.take();
        self.absorb(held);
        if let (Some(shown), Some(given)) = (&mut self.capacity_provider_scaling_config, given) {
            // Terraform holds an object that the user wrote to its nulls, though AWS fills them in.
            shown.scaling_mode.take_if(|_| given.scaling_mode.is_none());
            shown
                .max_vcpu_count
                .take_if(|_| given.max_vcpu_count.is_none());
        }
    }

    /// Whether it agrees in all that no update can change.
    fn fits(&self, held: &aws::CapacityProvider) -> bool {
        let seen = Self::from_aws(Some(held));
        seen.vpc_config == self.vpc_config
            && seen.permissions_config == self.permissions_config
            && seen.kms_key_arn == self.kms_key_arn
            && (self.instance_requirements.is_none()
                || seen.instance_requirements == self.instance_requirements)
    }
}

async fn get(name: &str, cx: &Context) -> Result<aws::CapacityProvider> {
    let request = cx
        .lambda()
        .get_capacity_provider()
        .capacity_provider_name(name);
    let reply = cx.call(|| request.clone().send()).await?;
    reply
        .capacity_provider
        .ok_or_else(|| Error::incomplete("the capacity provider"))
}
