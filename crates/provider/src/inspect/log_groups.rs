//! From the name of a function or a distribution to the log groups that may hold its lines.

use aws_sdk_cloudfront::types::DistributionSummary;
use engine::arn::Arn;
use futures_util::future::join_all;

use super::{distributions, reason};
use crate::services::cloudfront::usage;
use crate::services::facts::region;
use crate::services::lambda::EDGE_REGION;
use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::prelude::*;

/// One log group in one region. It need not exist.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogGroup {
    pub region: String,
    pub name: String,
    /// The function whose lines are wanted, or the distribution.
    pub source: String,
}

#[derive(Default)]
pub struct Search {
    pub groups: BTreeSet<LogGroup>,
    /// Whether anything is known to have the name. A deleted function's logs outlive it.
    pub is_known: bool,
    pub notes: Vec<String>,
}

impl Search {
    pub async fn of(name: &str, cx: &Context) -> Result<Self> {
        let mut search = Self::default();
        let arn = Arn::parse(name);
        let is_function = match arn {
            Some(arn) => arn.resource.starts_with("function"),
            None => reference::check(name).is_ok() && !name.contains('.'),
        };
        if !is_function || is_like_an_id(name) {
            match usage::summaries(cx).await {
                Ok(all) => {
                    if let Some(found) = distributions::find(all, name) {
                        search.add_distribution(&found, cx).await;
                        return Ok(search);
                    }
                }
                Err(error) if is_function => search.note("the distributions", &error),
                Err(error) => return Err(error),
            }
        }
        if let Some(arn) = arn.filter(|arn| is_function && arn.service == "cloudfront") {
            search.find_cloudfront_function(arn.name(), cx).await;
            return Ok(search);
        }
        let function = FunctionRef::parse(name);
        // As the console shows a replica.
        let plain = function.name.trim_start_matches("us-east-1.");
        if plain.contains('.')
            || reference::check(plain).is_err()
            || (arn.is_some() && !is_function)
        {
            return Err(unknown(name));
        }
        search.add_everywhere(&format!("/aws/lambda/{plain}"), plain, cx);
        let homes = BTreeSet::from([function.region.unwrap_or(cx.region()), EDGE_REGION]);
        let functions = homes.into_iter().map(|home| (home, plain));
        search.add_lambda_functions(functions.collect(), cx).await;
        if arn.is_none() {
            search.find_cloudfront_function(plain, cx).await;
        }
        Ok(search)
    }

    async fn add_distribution(&mut self, distribution: &DistributionSummary, cx: &Context) {
        self.is_known = true;
        let behaviors = distributions::associations(distribution);
        let cloudfront = behaviors.iter().flat_map(|it| &it.cloudfront);
        for arn in cloudfront.filter_map(|(_, arn)| Arn::parse(arn)) {
            self.add_cloudfront_function(arn.name());
        }
        let id = &distribution.id;
        self.add_everywhere(&format!("/aws/cloudfront/LambdaEdge/{id}"), id, cx);
        let lambda = behaviors.iter().flat_map(|it| &it.lambda);
        let functions = lambda.map(|(_, arn)| (EDGE_REGION, FunctionRef::parse(arn).name));
        self.add_lambda_functions(functions.collect(), cx).await;
    }

    /// Each is a region and a name. Any version may have a log group of the user's own, whose name its replicas keep.
    async fn add_lambda_functions(&mut self, functions: BTreeSet<(&str, &str)>, cx: &Context) {
        let lookups = functions.iter().map(|(home, name)| async move {
            distributions::versions(name, &cx.in_region(home)).await
        });
        for ((_, name), versions) in functions.iter().zip(join_all(lookups).await) {
            self.add_everywhere(&format!("/aws/lambda/{EDGE_REGION}.{name}"), name, cx);
            let versions = versions.found().unwrap_or_else(|error| {
                self.note(&format!("a custom log group of {name}"), &error);
                None
            });
            self.is_known |= versions.is_some();
            let groups = versions.iter().flatten();
            let groups = groups.filter_map(|it| it.logging_config()?.log_group());
            for group in BTreeSet::from_iter(groups) {
                if group != format!("/aws/lambda/{name}") {
                    self.add_everywhere(group, name, cx);
                }
            }
        }
    }

    async fn find_cloudfront_function(&mut self, name: &str, cx: &Context) {
        self.add_cloudfront_function(name);
        if !self.is_known {
            let request = cx.cloudfront().describe_function().name(name);
            self.is_known = cx.call(|| request.clone().send()).await.is_ok();
        }
    }

    fn add_cloudfront_function(&mut self, name: &str) {
        self.groups.insert(LogGroup {
            region: EDGE_REGION.to_owned(),
            name: format!("/aws/cloudfront/function/{name}"),
            source: name.to_owned(),
        });
    }

    fn add_everywhere(&mut self, group: &str, source: &str, cx: &Context) {
        let regions = region::siblings(cx.region()).map(str::to_owned);
        let regions = regions.chain([cx.region().to_owned()]);
        self.groups.extend(regions.map(|region| LogGroup {
            region,
            name: group.to_owned(),
            source: source.to_owned(),
        }));
    }

    fn note(&mut self, what: &str, error: &Error) {
        let note = format!("Could not look up {what}: {}.", reason(error));
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

impl LogGroup {
    /// In a group that functions share, a stream's name is `DATE/FUNCTION[VERSION]ID`.
    pub fn wants(&self, stream: &str) -> bool {
        let start = stream.split_once('[').map_or("", |(start, _)| start);
        let function = start.rsplit(['/', '.']).next().unwrap_or_default();
        function.is_empty() || function == self.source
    }
}

pub fn unknown(name: &str) -> Error {
    let detail = format!(
        "Found no function, distribution or function's log group for {name:?}. \
         `awsedge status` lists the distributions and their functions."
    );
    Error::new("Nothing has that name", detail)
}

fn is_like_an_id(name: &str) -> bool {
    name.starts_with(['E', 'e'])
        && name.len() >= 10
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
