//! `aws_s3_bucket_cors_configuration`.

use super::prelude::*;

/// Which other sites' pages may read from a bucket, or write to it.
#[derive(Block, Default)]
pub struct Cors {
    /// What some origins may do.
    #[tf(block, set, min = 1, max = 100)]
    cors_rule: Vec<Rule>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::CorsRule)]
struct Rule {
    /// A name for the rule.
    #[tf(optional, check = length(0..=255))]
    id: Option<String>,
    /// The origins, each with at most one `*`.
    #[tf(required)]
    allowed_origins: BTreeSet<String>,
    /// Any of `GET`, `HEAD`, `PUT`, `POST` and `DELETE`.
    #[tf(required)]
    allowed_methods: BTreeSet<String>,
    /// The headers that a request may have.
    #[tf(optional)]
    allowed_headers: BTreeSet<String>,
    /// The headers of the response that a script may read.
    #[tf(optional)]
    expose_headers: BTreeSet<String>,
    /// How long a browser may keep the answer to a preflight request.
    #[tf(optional)]
    max_age_seconds: i32,
}

impl Part for Cors {
    const NAME: &'static str = "CORS configuration";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        Ok(get_rules(bucket).await?.map(|cors_rule| Self { cors_rule }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        put_rules(self.cors_rule.to_aws()?, bucket).await
    }
}

impl Standalone for Cors {
    const SPEC: Spec = spec("aws_s3_bucket_cors_configuration").identity_version(1);

    async fn remove(&self, bucket: &Remote) -> Result {
        call!(bucket, delete_bucket_cors)?;
        bucket.until_reset::<Self>(|_| true).await;
        Ok(())
    }
}

pub async fn get_rules<R: FromAws<aws::CorsRule>>(bucket: &Remote) -> Result<Option<Vec<R>>> {
    let reply = call!(bucket, get_bucket_cors).unless_absent()?;
    let rules = reply
        .and_then(|it| it.cors_rules)
        .filter(|it| !it.is_empty());
    Ok(FromAws::from_aws(rules.as_ref()))
}

pub async fn put_rules(rules: Option<Vec<aws::CorsRule>>, bucket: &Remote) -> Result {
    let rules = aws::CorsConfiguration::builder()
        .set_cors_rules(rules)
        .build()?;
    call!(bucket, put_bucket_cors, .cors_configuration(rules)).map(drop)
}
