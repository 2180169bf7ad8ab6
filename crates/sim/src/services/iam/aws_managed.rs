//! The AWS-managed policies that stacks of functions attach. Their documents are abridged.

use std::collections::BTreeMap;

use serde_json::json;

use super::document::Document;
use super::policies::Policy;
use crate::clock::Time;
use crate::ids::sha256;
use crate::tags::Tags;

const LOGS: &str = "logs:CreateLogGroup logs:CreateLogStream logs:PutLogEvents";
const INTERFACES: &str =
    "ec2:CreateNetworkInterface ec2:DescribeNetworkInterfaces ec2:DeleteNetworkInterface";
const QUEUES: &str = "sqs:ReceiveMessage sqs:DeleteMessage sqs:GetQueueAttributes";
const TRACES: &str = "xray:PutTraceSegments xray:PutTelemetryRecords";
const SERVICE_ROLE: &str = "/service-role/";

/// Path, name and allowed actions.
const POLICIES: &[(&str, &str, &[&str])] = &[
    (SERVICE_ROLE, "AWSLambdaBasicExecutionRole", &[LOGS]),
    (
        SERVICE_ROLE,
        "AWSLambdaVPCAccessExecutionRole",
        &[LOGS, INTERFACES],
    ),
    (SERVICE_ROLE, "AWSLambdaENIManagementAccess", &[INTERFACES]),
    (
        SERVICE_ROLE,
        "AWSLambdaSQSQueueExecutionRole",
        &[LOGS, QUEUES],
    ),
    (
        SERVICE_ROLE,
        "AWSLambdaKinesisExecutionRole",
        &[LOGS, "kinesis:GetRecords"],
    ),
    (
        SERVICE_ROLE,
        "AWSLambdaDynamoDBExecutionRole",
        &[LOGS, "dynamodb:GetRecords"],
    ),
    (SERVICE_ROLE, "AWSLambdaRole", &["lambda:InvokeFunction"]),
    (
        "/",
        "AWSLambdaExecute",
        &["logs:* s3:GetObject s3:PutObject"],
    ),
    ("/", "AWSLambda_FullAccess", &["lambda:*"]),
    (
        "/",
        "AWSLambda_ReadOnlyAccess",
        &["lambda:Get* lambda:List*"],
    ),
    ("/", "AWSXRayDaemonWriteAccess", &[TRACES]),
    ("/", "AWSXrayWriteOnlyAccess", &[TRACES]),
    ("/", "AdministratorAccess", &["*"]),
    ("/", "AmazonS3ReadOnlyAccess", &["s3:Get* s3:List*"]),
    ("/", "CloudWatchLambdaInsightsExecutionRolePolicy", &[LOGS]),
    ("/", "CloudWatchLogsFullAccess", &["logs:*"]),
    (
        "/",
        "PowerUserAccess",
        &["cloudfront:* lambda:* logs:* s3:*"],
    ),
    ("/", "ReadOnlyAccess", &["*:Describe* *:Get* *:List*"]),
];

pub fn all(partition: &str) -> impl Iterator<Item = Policy> {
    let created = Time::from_epoch_seconds(1_420_070_400.0);
    POLICIES.iter().map(move |(path, name, actions)| {
        let actions: Vec<&str> = actions.iter().flat_map(|it| it.split(' ')).collect();
        let statement = json!({"Effect": "Allow", "Action": actions, "Resource": "*"});
        let document = Document::of(json!({"Version": "2012-10-17", "Statement": [statement]}));
        Policy {
            arn: format!("arn:{partition}:iam::aws:policy{path}{name}"),
            id: format!("ANPA{:.17}", hex::encode_upper(sha256(name.as_bytes()))),
            name: (*name).into(),
            path: (*path).into(),
            description: None,
            created,
            tags: Tags::default(),
            versions: BTreeMap::from([(1, (created, document))]),
            default_version: 1,
            last_version: 1,
        }
    })
}
