//! Where distributions run code.

use aws_sdk_cloudfront::types as aws;

use crate::services::lambda::reference::FunctionRef;

/// A distribution, as an event names it.
#[derive(Clone)]
pub struct Site {
    pub id: String,
    pub domain: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A CloudFront Function.
    Function,
    Lambda,
}

/// One event of one behavior, and the code that handles it.
pub struct Place {
    pub site: Site,
    /// What viewers call the distribution.
    pub host: String,
    /// Empty for the default behavior.
    pub pattern: String,
    pub origin: Option<aws::Origin>,
    pub event: String,
    pub kind: Kind,
    pub arn: String,
    pub includes_body: bool,
}

/// A summary and a configuration are different types with the same members, as are the two kinds of behavior.
macro_rules! places {
    ($site:expr, $distribution:expr) => {{
        let (site, it, mut places) = ($site, $distribution, Vec::new());
        let alias = it.aliases().and_then(|all| all.items().first());
        let host = alias.unwrap_or(&site.domain).replace('*', "www");
        let mut add = |pattern: &str,
                       target: &str,
                       functions: Option<&aws::FunctionAssociations>,
                       lambdas: Option<&aws::LambdaFunctionAssociations>| {
            let place = |event: &aws::EventType, kind, arn: &str, includes_body| Place {
                site: site.clone(),
                host: host.clone(),
                pattern: pattern.to_owned(),
                origin: origin(target, it.origins(), it.origin_groups()).cloned(),
                event: event.as_str().to_owned(),
                kind,
                arn: arn.to_owned(),
                includes_body,
            };
            for each in functions.iter().flat_map(|all| all.items()) {
                let (event, arn) = (each.event_type(), each.function_arn());
                places.push(place(event, Kind::Function, arn, false));
            }
            for each in lambdas.iter().flat_map(|all| all.items()) {
                let (arn, body) = (each.lambda_function_arn(), each.include_body == Some(true));
                places.push(place(each.event_type(), Kind::Lambda, arn, body));
            }
        };
        if let Some(each) = it.default_cache_behavior() {
            let lambdas = each.lambda_function_associations();
            add(
                "",
                each.target_origin_id(),
                each.function_associations(),
                lambdas,
            );
        }
        for each in it.cache_behaviors().iter().flat_map(|all| all.items()) {
            let (pattern, target) = (each.path_pattern(), each.target_origin_id());
            let lambdas = each.lambda_function_associations();
            add(pattern, target, each.function_associations(), lambdas);
        }
        // A disabled distribution has no viewers.
        places.retain(|_| it.enabled);
        places
    }};
}

impl Site {
    /// For one that is yet to be made.
    pub fn unborn() -> Self {
        Self {
            id: "EEXAMPLE".to_owned(),
            domain: "example.cloudfront.net".to_owned(),
        }
    }
}

impl Place {
    pub fn of_config(site: &Site, config: &aws::DistributionConfig) -> Vec<Self> {
        places!(site, config)
    }

    pub fn of_summary(summary: &aws::DistributionSummary) -> Vec<Self> {
        let site = Site {
            id: summary.id.clone(),
            domain: summary.domain_name.clone(),
        };
        places!(&site, summary)
    }

    /// The function's name.
    pub fn function(&self) -> &str {
        match self.kind {
            Kind::Function => self.arn.rsplit('/').next().unwrap_or_default(),
            Kind::Lambda => FunctionRef::parse(&self.arn).name,
        }
    }

    /// Paths that the behavior's pattern matches: a folder's and a file's, where it leaves the choice.
    pub fn paths(&self) -> Vec<String> {
        let pattern = match self.pattern.trim_start_matches('/') {
            "" => "*",
            pattern => pattern,
        };
        let fill = |part: &str| format!("/{}", part.replace('*', "a").replace('?', "1"));
        match pattern.strip_suffix('*').map(fill) {
            Some(start) => vec![start.clone(), start + "index.html"],
            None => vec![fill(pattern)],
        }
    }

    pub fn origin_headers(&self) -> impl Iterator<Item = (&str, &str)> {
        let headers = self.origin.iter().filter_map(aws::Origin::custom_headers);
        let headers = headers.flat_map(aws::CustomHeaders::items);
        headers.map(|each| (each.header_name(), each.header_value()))
    }

    pub fn is_on_response(&self) -> bool {
        self.event.ends_with("response")
    }

    pub fn faces_origin(&self) -> bool {
        self.event.starts_with("origin")
    }
}

/// A group stands for its first member.
fn origin<'a>(
    target: &str,
    origins: Option<&'a aws::Origins>,
    groups: Option<&aws::OriginGroups>,
) -> Option<&'a aws::Origin> {
    let group = groups.and_then(|all| all.items().iter().find(|each| each.id == target));
    let member = group.and_then(|group| group.members()?.items().first());
    let id = member.map_or(target, |member| member.origin_id());
    origins?.items().iter().find(|each| each.id == id)
}
