//! What a new delivery adds to the policy of its bucket or log group, so that AWS may write there.

use serde_json::{Value, json};

use super::{Object, service_of};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, one_or_many};
use crate::services::iam::Question;
use crate::services::logs::settings::{DELIVERY_GRANT_REMOVED, DELIVERY_WITHOUT_GRANT};
use crate::services::{Need, Operation, World, read, s3};

const PRINCIPAL: &str = "delivery.logs.amazonaws.com";
const SID: &str = "AWSLogDeliveryWrite";

pub const OPERATIONS: &[Operation] = &[read("DescribeResourcePolicies", describe)];

/// One source's right to write to one place.
struct Grant<'a> {
    source: &'a str,
    account: String,
    action: &'static str,
    resource: String,
    holder: Holder<'a>,
}

enum Holder<'a> {
    Bucket(&'a str),
    /// The one policy of a region's log groups, by the start of their ARNs.
    Groups(String),
}

/// A create goes on without these.
pub(super) fn needs(destination: &Object) -> Vec<Need> {
    let receiver = destination.receiver();
    let (actions, resource) = match service_of(receiver) {
        "s3" => (
            "s3:GetBucketPolicy s3:PutBucketPolicy",
            receiver.split('/').next().unwrap_or(receiver),
        ),
        "logs" => (
            "logs:DescribeLogGroups logs:DescribeResourcePolicies logs:PutResourcePolicy",
            "*",
        ),
        _ => return Vec::new(),
    };
    let need = |action| Need {
        optional: true,
        ..Need::new(action, resource)
    };
    actions.split(' ').map(need).collect()
}

pub(super) fn grant(
    world: &mut World,
    input: &Input,
    source: &Object,
    destination: &Object,
) -> ApiResult<()> {
    let Some(grant) = Grant::of(source, destination) else {
        return Ok(());
    };
    let statements = grant.holder.statements(world);
    if statements.as_ref().is_some_and(|all| grant.is_in(all)) {
        return Ok(());
    }
    let may = (needs(destination).iter()).all(|need| !input.withheld.contains(&need.action));
    match statements.filter(|_| may) {
        Some(mut all) => {
            let sids = (1..).map(|number| format!("{SID}{number}"));
            let mut free = sids.filter(|sid| all.iter().all(|it| it["Sid"] != *sid));
            let statement = grant.statement(&free.next().unwrap_or_default());
            all.push(statement);
            grant.holder.set_statements(world, all);
        }
        None if world.settings.text(&DELIVERY_WITHOUT_GRANT) == "refused" => {
            let message = "Access Denied for this Delivery Destination. Please make sure that you have correct permissions to access the Log Destination Resource.";
            return Err(ApiError::new(400, "AccessDeniedException", message));
        }
        None => {}
    }
    Ok(())
}

pub(super) fn revoke(world: &mut World, source: &Object, destination: &Object) {
    if world.settings.flag(&DELIVERY_GRANT_REMOVED)
        && let Some(grant) = Grant::of(source, destination)
        && let Some(mut all) = grant.holder.statements(world)
    {
        all.retain(|it| *it != grant.statement(it["Sid"].as_str().unwrap_or_default()));
        grant.holder.set_statements(world, all);
    }
}

impl<'a> Grant<'a> {
    fn of(source: &'a Object, destination: &'a Object) -> Option<Self> {
        let (arn, receiver) = (source.text("/arn"), destination.receiver());
        let account = Caller::owning(arn)?.account;
        let (action, resource, holder) = match service_of(receiver) {
            "s3" => {
                let resource = match (receiver.contains('/'), source.text("/service")) {
                    (true, _) => format!("{}/*", receiver.trim_end_matches('/')),
                    (_, "cloudfront") => format!("{receiver}/AWSLogs/{account}/CloudFront/*"),
                    _ => format!("{receiver}/AWSLogs/{account}/*"),
                };
                let bucket = receiver.split('/').next()?.rsplit(':').next()?;
                ("s3:PutObject", resource, Holder::Bucket(bucket))
            }
            "logs" => (
                "logs:PutLogEvents",
                format!("{}:log-stream:*", receiver.trim_end_matches(":*")),
                Holder::Groups(Caller::owning(receiver)?.arn("logs", "")),
            ),
            _ => return None,
        };
        Some(Self {
            source: arn,
            account,
            action,
            resource,
            holder,
        })
    }

    fn statement(&self, sid: &str) -> Value {
        let mut statement = json!({
            "Sid": sid,
            "Effect": "Allow",
            "Principal": {"Service": PRINCIPAL},
            "Action": self.action,
            "Resource": self.resource,
            "Condition": {
                "StringEquals": {"aws:SourceAccount": self.account},
                "ArnLike": {"aws:SourceArn": self.source},
            },
        });
        match self.holder {
            Holder::Bucket(_) => {
                statement["Condition"]["StringEquals"]["s3:x-amz-acl"] =
                    "bucket-owner-full-control".into();
            }
            Holder::Groups(_) => statement["Action"] = json!(["logs:CreateLogStream", self.action]),
        }
        statement
    }

    fn is_in(&self, statements: &[Value]) -> bool {
        Question::new(self.action, &self.resource)
            .by(&[PRINCIPAL])
            .given("aws:SourceAccount", &self.account)
            .given("aws:SourceArn", self.source)
            .given("s3:x-amz-acl", "bucket-owner-full-control")
            .allowed_by([&json!({"Statement": statements})])
    }
}

impl Holder<'_> {
    /// `None` if there is no such bucket.
    fn statements(&self, world: &World) -> Option<Vec<Value>> {
        match self {
            Self::Bucket(name) => s3::owner(world, name).map(|_| {
                let policy = s3::policy(world, name);
                policy.map_or(Vec::new(), |it| one_or_many(&it["Statement"]).to_vec())
            }),
            Self::Groups(region) => {
                let known = world.logs.deliveries.group_grants.get(region);
                Some(known.cloned().unwrap_or_default())
            }
        }
    }

    fn set_statements(&self, world: &mut World, statements: Vec<Value>) {
        match self {
            Self::Bucket(name) => {
                let first = || json!({"Version": "2012-10-17", "Id": format!("{SID}20150319")});
                let mut policy = s3::policy(world, name).cloned().unwrap_or_else(first);
                match statements.is_empty() {
                    true => policy = Value::Null,
                    false => policy["Statement"] = statements.into(),
                }
                s3::set_policy(world, name, policy);
            }
            Self::Groups(region) => {
                (world.logs.deliveries.group_grants).insert(region.clone(), statements);
            }
        }
    }
}

fn describe(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&["resourceArn", "policyScope", "nextToken"])?;
    let statements = Holder::Groups(input.caller.arn("logs", "")).statements(world);
    let policy = statements.filter(|all| !all.is_empty()).map(|all| {
        let document = json!({"Version": "2012-10-17", "Statement": all});
        json!({"policyName": format!("{SID}20150319"), "policyDocument": document.to_string()})
    });
    Ok(json!({"resourcePolicies": Vec::from_iter(policy)}))
}
