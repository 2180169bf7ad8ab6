//! `cors_rule`, `website`, `logging`, `acceleration_status` and `request_payer`.

use engine::spelling;

use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::{cors, logging, website};

#[derive(Block, Default)]
pub struct Cors {
    /// What some other sites' pages may do.
    #[tf(block, computed, deprecated = "Use aws_s3_bucket_cors_configuration.")]
    cors_rule: Vec<CorsRule>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::CorsRule)]
struct CorsRule {
    /// The origins, each with at most one `*`.
    #[tf(required)]
    allowed_origins: Vec<String>,
    /// Any of `GET`, `HEAD`, `PUT`, `POST` and `DELETE`.
    #[tf(required)]
    allowed_methods: Vec<String>,
    /// The headers that a request may have.
    #[tf(optional)]
    allowed_headers: Vec<String>,
    /// The headers of the response that a script may read.
    #[tf(optional)]
    expose_headers: Vec<String>,
    /// How long a browser may keep the answer to a preflight request.
    #[tf(optional)]
    max_age_seconds: i32,
}

#[derive(Block, Default)]
pub struct Website {
    /// Serves the bucket as a website.
    #[tf(
        block,
        computed,
        deprecated = "Use aws_s3_bucket_website_configuration."
    )]
    website: Option<Pages>,
    /// If it is a website, the domain that all those of the region share.
    #[tf(
        computed,
        nullable,
        deprecated = "Use aws_s3_bucket_website_configuration."
    )]
    website_domain: Option<String>,
    /// If it is a website, its host name.
    #[tf(
        computed,
        nullable,
        deprecated = "Use aws_s3_bucket_website_configuration."
    )]
    website_endpoint: Option<String>,
}

#[derive(Block, Default)]
struct Pages {
    /// The page for a folder, such as `index.html`.
    #[tf(optional)]
    index_document: Option<String>,
    /// The key of the page for an error.
    #[tf(optional)]
    error_document: Option<String>,
    /// A host that every request is sent to. It may begin with `https://`.
    #[tf(optional, conflicts(index_document, error_document, routing_rules))]
    redirect_all_requests_to: Option<String>,
    /// Redirects for some requests, in S3's JSON.
    #[tf(optional, spelling = website::rules_spelling, layout = spelling::json, check = parses(website::check_rules))]
    routing_rules: Option<String>,
}

#[derive(Block, Default)]
pub struct Logging {
    /// Where S3 logs the requests that the bucket gets.
    #[tf(block, computed, deprecated = "Use aws_s3_bucket_logging.")]
    logging: Option<Target>,
}

#[derive(Block, Default)]
struct Target {
    /// The bucket for the logs.
    #[tf(required)]
    target_bucket: String,
    /// What their keys begin with.
    #[tf(optional)]
    target_prefix: String,
}

#[derive(Block, Default)]
pub struct Acceleration {
    /// Whether Transfer Acceleration is on.
    #[tf(optional, computed, check = known(aws::BucketAccelerateStatus::values()))]
    #[tf(deprecated = "Use aws_s3_bucket_accelerate_configuration of hashicorp/aws.")]
    acceleration_status: Option<String>,
}

#[derive(Block, Default)]
pub struct Payment {
    /// Who pays for requests and downloads.
    #[tf(optional, computed, check = known(aws::Payer::values()))]
    #[tf(deprecated = "Use aws_s3_bucket_request_payment_configuration of hashicorp/aws.")]
    request_payer: Option<String>,
}

impl Part for Cors {
    const NAME: &'static str = cors::Cors::NAME;

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        Ok(cors::get_rules(bucket)
            .await?
            .map(|cors_rule| Self { cors_rule }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        cors::put_rules(self.cors_rule.to_aws()?, bucket).await
    }
}

impl Part for Website {
    const NAME: &'static str = website::Website::NAME;

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let url = |to: website::Elsewhere| match to.protocol {
            Some(protocol) => format!("{protocol}://{}", to.host_name),
            None => to.host_name,
        };
        Ok(website::Website::get(bucket).await?.map(|held| Self {
            website: Some(Pages {
                index_document: held.index_document.map(|it| it.suffix),
                error_document: held.error_document.map(|it| it.key),
                redirect_all_requests_to: held.redirect_all_requests_to.map(url),
                routing_rules: held.routing_rules,
            }),
            website_domain: Some(held.website_domain),
            website_endpoint: Some(held.website_endpoint),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let Some(pages) = &self.website else {
            return Ok(());
        };
        let elsewhere = |url: &str| {
            let (protocol, host) = url.split_once("://").unzip();
            website::Elsewhere {
                host_name: host.unwrap_or(url).to_owned(),
                protocol: protocol.map(str::to_owned),
            }
        };
        let whole = website::Website {
            index_document: pages
                .index_document
                .clone()
                .map(|suffix| website::Index { suffix }),
            error_document: pages
                .error_document
                .clone()
                .map(|key| website::ErrorPage { key }),
            redirect_all_requests_to: pages.redirect_all_requests_to.as_deref().map(elsewhere),
            routing_rules: pages.routing_rules.clone(),
            ..Default::default()
        };
        whole.put(bucket).await
    }
}

impl Website {
    pub fn check(config: &View<Self>, report: &Report) {
        if let Some(pages) = config.get(Self::WEBSITE).block()
            && pages.get(Pages::INDEX_DOCUMENT).is_unset()
            && pages.get(Pages::REDIRECT_ALL_REQUESTS_TO).is_unset()
        {
            report.add(pages.error(
                "Missing argument",
                "Set index_document or redirect_all_requests_to.",
            ));
        }
    }

    pub fn plan(plan: &mut Plan<'_, '_, Self>) {
        if plan.changed(Self::WEBSITE) && plan.prior().is_some_and(|it| it.website.is_none()) {
            plan.unknown(Self::WEBSITE_DOMAIN);
            plan.unknown(Self::WEBSITE_ENDPOINT);
        }
    }
}

impl Part for Logging {
    const NAME: &'static str = logging::Logging::NAME;

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        Ok(logging::Logging::get(bucket).await?.map(|held| Self {
            logging: Some(Target {
                target_bucket: held.target_bucket,
                target_prefix: held.target_prefix,
            }),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let Some(it) = &self.logging else {
            return Ok(());
        };
        logging::Logging::to(it.target_bucket.clone(), it.target_prefix.clone())
            .put(bucket)
            .await
    }
}

impl Part for Acceleration {
    const NAME: &'static str = "acceleration";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_accelerate_configuration).unless_absent()?;
        Ok(reply.map(|reply| Self {
            acceleration_status: FromAws::from_aws(reply.status()),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let it =
            aws::AccelerateConfiguration::builder().set_status(self.acceleration_status.to_aws()?);
        call!(bucket, put_bucket_accelerate_configuration, .accelerate_configuration(it.build()))
            .map(drop)
    }
}

impl Part for Payment {
    const NAME: &'static str = "payer";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_request_payment).unless_absent()?;
        Ok(reply.map(|reply| Self {
            request_payer: FromAws::from_aws(reply.payer()),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let it = aws::RequestPaymentConfiguration::builder()
            .set_payer(self.request_payer.to_aws()?)
            .build()?;
        call!(bucket, put_bucket_request_payment, .request_payment_configuration(it)).map(drop)
    }
}
