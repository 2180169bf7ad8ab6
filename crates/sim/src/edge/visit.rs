//! One request's way through a site: checks, functions, the cache, the origin, and back.

use std::sync::Arc;

use http::Method;

use super::site::{Behavior, Site};
use super::{
    Failure, Stage, cache, cloudfront_function, forwarding, function_logs, headers,
    lambda_function, origin, response_policy, signed,
};
use crate::api::{Reply, Request};
use crate::protocol::Xml;
use crate::services::Shared;
use crate::services::cloudfront::cache::Answer;

const MAX_URL: usize = 8192;
const MAX_HEADERS: usize = 32 << 10;

pub struct Visit<'a> {
    pub shared: &'a Arc<Shared>,
    pub site: &'a Site,
    pub behavior: Behavior<'a>,
    /// The origin or origin group that the request goes to. A function may change it.
    pub origin: Xml,
    /// Where Lambda@Edge runs for this viewer.
    pub region: String,
    /// What the printed line will say.
    pub notes: &'a mut Vec<String>,
}

/// What a function on a request event decides.
pub enum Step {
    Forward(Box<Request>),
    Respond(Reply),
}

impl<'a> Visit<'a> {
    pub fn new(
        shared: &'a Arc<Shared>,
        site: &'a Site,
        request: &Request,
        notes: &'a mut Vec<String>,
    ) -> Self {
        let behavior = site.behavior(&shared.world(), &request.path);
        notes.push(format!("behavior {}", behavior.pattern()));
        let origin = site
            .origin(behavior.config.text("TargetOriginId"))
            .cloned()
            .unwrap_or_default();
        Self {
            shared,
            site,
            behavior,
            origin,
            region: function_logs::region(request),
            notes,
        }
    }

    pub async fn answer(mut self, mut request: Request) -> Result<Reply, Failure> {
        let country = forwarding::country(&request);
        let admitted = self.admit(&mut request, &country);
        request.headers = headers::filtered(&request.headers, |name| {
            !headers::is_forbidden(name)
                && !name.starts_with("cloudfront-")
                && name != "transfer-encoding"
        });
        let result = match admitted {
            Ok(()) => self.admitted(request.clone(), &country).await,
            Err(failure) => Err(failure),
        };
        let failure = match result {
            Ok(reply) => return Ok(reply),
            Err(failure) => failure,
        };
        match self.error_page(failure.status, &request).await {
            Some(page) => {
                self.notes.push(format!("error: {}", failure.cause));
                Ok(self.decorated(page, "Error", &request))
            }
            None => Err(failure),
        }
    }

    fn admit(&self, request: &mut Request, country: &str) -> Result<(), Failure> {
        function_logs::check_region(&self.region)?;
        if request.path.len() + request.query.len() > MAX_URL {
            return Err(Failure::new(
                414,
                "Bad request.",
                format!("the URL is longer than {MAX_URL} bytes"),
            ));
        }
        if headers::size(&request.headers) > MAX_HEADERS {
            return Err(Failure::new(
                494,
                "Bad request.",
                format!("the headers are larger than {MAX_HEADERS} bytes"),
            ));
        }
        if headers::values(&request.headers, "via")
            .concat()
            .matches("(CloudFront)")
            .count()
            > 1
        {
            return Err(Failure::refused(
                "The request has passed through too many distributions.",
            ));
        }
        if !self
            .behavior
            .config
            .item_texts("AllowedMethods")
            .contains(&request.method.as_str())
        {
            return Err(Failure::refused(
                "This distribution is not configured to allow the HTTP request method that was used for this request.",
            ));
        }
        let geo = self.site.config().get("Restrictions/GeoRestriction");
        let is_listed = self
            .site
            .config()
            .item_texts("Restrictions/GeoRestriction")
            .contains(&country);
        if geo.is_some_and(|geo| {
            geo.text("RestrictionType") == if is_listed { "blacklist" } else { "whitelist" }
        }) {
            return Err(Failure::refused(
                "The Amazon CloudFront distribution is configured to block access from your country.",
            ));
        }
        signed::check(
            &self.shared.world(),
            &self.site.account,
            self.behavior.config,
            request,
        )
    }

    async fn admitted(&mut self, mut request: Request, country: &str) -> Result<Reply, Failure> {
        let viewer = request.clone();
        let (step, label) = if self.behavior.lambda(Stage::ViewerRequest).is_some() {
            (
                lambda_function::on_request(self, Stage::ViewerRequest, request).await?,
                "LambdaGeneratedResponse",
            )
        } else {
            forwarding::describe_viewer(&self.behavior, &mut request, country);
            (
                cloudfront_function::on_request(self, request).await?,
                "FunctionGeneratedResponse",
            )
        };
        let mut request = match step {
            Step::Forward(request) => *request,
            Step::Respond(reply) => return Ok(self.decorated(reply, label, &viewer)),
        };
        forwarding::describe_viewer(&self.behavior, &mut request, country);
        let (answer, label) = self.through_cache(&request).await?;
        let mut reply = self.decorated(
            answer.reply,
            if answer.is_error { "Error" } else { label },
            &viewer,
        );
        if answer.is_error {
            return Ok(reply);
        }
        if self.behavior.caches(&request.method) && cache::is_unchanged(&request, &reply) {
            reply = Reply {
                headers: reply.headers,
                ..Reply::new(304)
            };
        }
        let reply = cloudfront_function::on_response(self, &request, reply).await?;
        lambda_function::on_response(self, Stage::ViewerResponse, &request, reply).await
    }

    async fn through_cache(
        &mut self,
        request: &Request,
    ) -> Result<(Answer, &'static str), Failure> {
        let request = &Request {
            path: self.site.with_root_object(&request.path),
            ..request.clone()
        };
        let key = self
            .behavior
            .caches(&request.method)
            .then(|| forwarding::cache_key(self.site, &self.behavior, request));
        if let Some(key) = &key {
            let world = self.shared.world();
            if let Some(answer) = world.edge.cache.get(key, world.now) {
                self.notes.push("cache hit".into());
                return Ok((answer, "Hit"));
            }
        }
        self.notes.push("cache miss".into());
        let mut answer = self.origin_answer(request).await?;
        let now = self.shared.world().now;
        let ttl = cache::ttl(self.site.config(), self.behavior.ttls(), &answer.reply, now);
        if let Some(page) = self.error_page(answer.reply.status.as_u16(), request).await {
            answer = Answer {
                reply: page,
                is_error: true,
            };
        }
        if let Some(key) = key.filter(|_| ttl > 0 && request.method != Method::HEAD) {
            let tags = cache::tags(self.site.config(), &answer.reply);
            let world = &mut *self.shared.world();
            world
                .edge
                .cache
                .put(key, answer.clone(), tags, world.now, ttl);
        }
        Ok((answer, "Miss"))
    }

    /// Tries an origin group's second member if the first fails.
    async fn origin_answer(&mut self, request: &Request) -> Result<Answer, Failure> {
        let group = self.origin.clone();
        let member = |at: usize| {
            self.site
                .origin(group.items("Members").get(at)?.text("OriginId"))
        };
        let (Some(first), Some(second)) = (member(0), member(1)) else {
            return self.exchange(request).await;
        };
        self.origin = first.clone();
        let result = self.exchange(request).await;
        let status = result.as_ref().map_or_else(
            |failure| failure.status,
            |answer| answer.reply.status.as_u16(),
        );
        let fails_over = group
            .item_texts("FailoverCriteria/StatusCodes")
            .contains(&&*status.to_string());
        if !(fails_over && request.method.is_safe()) {
            return result;
        }
        self.origin = second.clone();
        self.exchange(request).await
    }

    async fn exchange(&mut self, request: &Request) -> Result<Answer, Failure> {
        let request = forwarding::to_origin(&self.behavior, &self.origin, request);
        let request = match lambda_function::on_request(self, Stage::OriginRequest, request).await?
        {
            Step::Forward(request) => *request,
            Step::Respond(reply) => return Ok(Answer::of(reply)),
        };
        self.notes
            .push(format!("origin {}", self.origin.text("DomainName")));
        let reply = origin::fetch(
            self.shared,
            self.site,
            &self.origin,
            request.clone(),
            self.notes,
        )
        .await;
        let reply = match reply {
            Err(failure) if self.behavior.lambda(Stage::OriginResponse).is_some() => {
                self.notes.push(format!("error: {}", failure.cause));
                let mut page = failure.page(&request.id);
                page.headers.remove("x-cache");
                page
            }
            reply => reply?,
        };
        let is_error = reply.status.as_u16() >= 400;
        let mut reply =
            lambda_function::on_response(self, Stage::OriginResponse, &request, reply).await?;
        if self.behavior.config.text("ForwardedValues/Cookies/Forward") == "none" {
            reply.headers.remove("set-cookie");
        }
        Ok(Answer {
            is_error: is_error || reply.status.as_u16() >= 400,
            reply,
        })
    }

    /// The custom page for a status, fetched through the behavior that takes its path.
    async fn error_page(&mut self, status: u16, failed: &Request) -> Option<Reply> {
        let custom = cache::error_response(self.site.config(), status)?;
        let shown_as = http::StatusCode::from_bytes(custom.text("ResponseCode").as_bytes()).ok()?;
        let request = Request {
            method: Method::GET,
            path: custom.text("ResponsePagePath").into(),
            headers: headers::filtered(&failed.headers, |name| {
                name == "host" || name == function_logs::REGION_HEADER
            }),
            client_ip: failed.client_ip.clone(),
            id: failed.id.clone(),
            ..Request::default()
        };
        self.notes.push(format!("{status} shows {}", request.path));
        let page = Visit::new(self.shared, self.site, &request, self.notes)
            .origin_answer(&request)
            .await
            .ok()?;
        Some(if page.is_error {
            page.reply
        } else {
            Reply {
                status: shown_as,
                ..page.reply
            }
        })
    }

    fn decorated(&self, mut reply: Reply, label: &str, viewer: &Request) -> Reply {
        if let Some(policy) = &self.behavior.response_headers_policy {
            response_policy::apply(policy, viewer, label, &mut reply.headers);
        }
        reply.header("x-cache", &format!("{label} from cloudfront"))
    }
}
