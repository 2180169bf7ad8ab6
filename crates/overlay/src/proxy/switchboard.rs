//! Takes each call to the provider that should answer it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Result, ensure};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tfplugin::proto::{
    ConfigureRequest, ConfigureResponse, Diagnostic, DynamicValue, Message,
    PrepareProviderConfigRequest, PrepareProviderConfigResponse, Severity,
};
use tfplugin::transport::{Handler, Replies, only_reply};
use tokio::sync::OnceCell;

use super::calls::{Call, report};
use super::declarations::{Declarations, Listing};
use super::narrowing::Mentions;
use super::official::{Official, Ready};
use super::projection::Projection;
use super::routes::{Kind, Route, Routes};
use super::{OUR_FAULT, diagnose, error, refuse};
use crate::folder::Post;
use crate::selection::{self, Selection};

pub struct Switchboard {
    pub official: Official,
    ours: Arc<dyn Handler>,
    post: Post,
    selection: Selection,
    declarations: Declarations,
    /// The part of those that core is given.
    shown: OnceCell<Declarations>,
    routes: Routes,
    known_routes: Mutex<HashMap<(Kind, String), Arc<Route>>>,
    /// An argument in the provider block that we lack. It may bear on any type, so we serve none.
    foreign_setting: OnceLock<String>,
}

impl Switchboard {
    pub async fn open(ours: Arc<dyn Handler>, post: Post) -> Result<Self> {
        let official = Official::find(&post)?;
        let declarations = official.declarations().await?;
        let routes = Routes::new(&Declarations::ask(ours.clone()).await?, &declarations)?;
        let switchboard = Self {
            official,
            ours,
            post,
            selection: Selection::from_environment()?,
            declarations,
            shown: OnceCell::new(),
            routes,
            known_routes: Mutex::default(),
            foreign_setting: OnceLock::new(),
        };
        switchboard.check_exceptions()?;
        Ok(switchboard)
    }

    pub async fn answer(self: Arc<Self>, method: &str, request: Bytes) -> Result<Replies> {
        let reply = match method {
            "GetSchema" => self.shown().await?.schema.clone(),
            "GetResourceIdentitySchemas" => self.shown().await?.identities.clone(),
            "GetFunctions" => {
                let entries = self.routes.official().functions.clone();
                Listing { entries }.encode_to_vec().into()
            }
            "PrepareProviderConfig" => match self.validate_provider(request.clone()).await? {
                Some(reply) => reply,
                None => return Ok(self.forward(method, request, Vec::new()).await),
            },
            "Configure" => self.configure(request).await?,
            "Stop" => tokio::join!(self.ask_ours(method, request), self.official.stop()).0?,
            _ => return self.answer_for_type(method, request).await,
        };
        Ok(stream::iter([Ok(reply)]).boxed())
    }

    async fn shown(&self) -> Result<&Declarations> {
        let narrow = async || match Mentions::of_this_run().await {
            Some(mentions) => mentions.narrow(&self.declarations),
            None => Ok(self.declarations.clone()),
        };
        self.shown.get_or_try_init(narrow).await
    }

    /// A misspelt glob would hand us the very types that it was to keep from us.
    fn check_exceptions(&self) -> Result<()> {
        let index = self.routes.official();
        let sections = [
            (Kind::Resource, &index.resources),
            (Kind::DataSource, &index.data_sources),
            (Kind::Action, &index.actions),
        ];
        for glob in &self.selection.except {
            let covers_some = sections.iter().any(|(kind, section)| {
                (section.keys()).any(|name| selection::covers(glob, &kind.subject(name)))
            });
            ensure!(
                covers_some,
                "{:?} matches no type of {}: correct it in --except or {}",
                glob.as_str(),
                self.official.name(),
                selection::EXCEPT
            );
        }
        Ok(())
    }

    async fn validate_provider(&self, request: Bytes) -> Result<Option<Bytes>> {
        let original = PrepareProviderConfigRequest::decode(request)?.config;
        let Some(config) = self.our_settings(original.clone())? else {
            return Ok(None);
        };
        let request = PrepareProviderConfigRequest {
            config: Some(config),
        };
        let reply = self
            .ask_ours("PrepareProviderConfig", request.encode_to_vec().into())
            .await?;
        let reply = PrepareProviderConfigResponse {
            prepared_config: original,
            ..Message::decode(reply)?
        };
        Ok(Some(reply.encode_to_vec().into()))
    }

    async fn configure(&self, request: Bytes) -> Result<Bytes> {
        self.official.configure_when_needed(request.clone());
        let mut request = ConfigureRequest::decode(request)?;
        request.config = self.our_settings(request.config)?;
        if request.config.is_some() {
            return self
                .ask_ours("Configure", request.encode_to_vec().into())
                .await;
        }
        let ready = self.official.ready(self.routes.official()).await;
        let mut diagnostics = ready.map_or_else(|errors| errors, |ready| ready.warnings);
        if let Some(setting) = self.foreign_setting.get() {
            let summary = "awsedge leaves this provider configuration to the official provider";
            diagnostics.extend(self.warn_once("provider", summary, &format!("takes `{setting}`")));
        }
        Ok(report::<ConfigureResponse>(diagnostics))
    }

    /// The provider block in our shape, unless it sets something that we lack.
    fn our_settings(&self, config: Option<DynamicValue>) -> Result<Option<DynamicValue>> {
        let config = config.unwrap_or_default();
        let Projection { bytes, lost } =
            Projection::of(&config.msgpack, &self.routes.our_provider_block()?)?;
        // We lack only the endpoints of services that we never call.
        if let Some(setting) = lost
            .into_iter()
            .find(|path| !path.starts_with("endpoints."))
        {
            let _ = self.foreign_setting.set(setting);
        }
        let config = DynamicValue {
            msgpack: bytes,
            ..config
        };
        Ok(self.foreign_setting.get().is_none().then_some(config))
    }

    async fn answer_for_type(self: Arc<Self>, method: &str, request: Bytes) -> Result<Replies> {
        let call = Call::named(method).filter(|_| self.foreign_setting.get().is_none());
        let name = call
            .map(|call| (call.subject)(request.clone()))
            .transpose()?
            .flatten();
        let (Some(call), Some(name)) = (call, name) else {
            return Ok(self.forward(method, request, Vec::new()).await);
        };
        let route = self.route(call.kind, &name)?;
        let warning = match &*route {
            Route::Ours { inward, .. } => {
                let replies = self
                    .ours
                    .clone()
                    .call(method, (call.convert_request)(request, inward)?);
                return Ok(convert_replies(replies, call, route));
            }
            Route::Official => None,
            Route::FallBack(lack) => {
                let subject = call.kind.subject(&name);
                let summary = format!("awsedge leaves {subject} to the official provider");
                self.warn_once(&subject, &summary, lack)
            }
        };
        Ok(self.forward(method, request, Vec::from_iter(warning)).await)
    }

    fn route(&self, kind: Kind, name: &str) -> Result<Arc<Route>> {
        let mut known = self
            .known_routes
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let key = (kind, name.to_owned());
        if let Some(route) = known.get(&key) {
            return Ok(route.clone());
        }
        let is_selected = kind == Kind::Function || self.selection.includes(&kind.subject(name));
        let route = Arc::new(match is_selected {
            true => self.routes.route(kind, name)?,
            false => Route::Official,
        });
        known.insert(key, route.clone());
        Ok(route)
    }

    async fn ask_ours(&self, method: &str, request: Bytes) -> Result<Bytes> {
        Ok(only_reply(self.ours.clone().call(method, request)).await?)
    }

    /// Passes the bytes on unread, both ways. `warnings` join the first reply.
    async fn forward(
        self: Arc<Self>,
        method: &str,
        request: Bytes,
        mut warnings: Vec<Diagnostic>,
    ) -> Replies {
        let client = match self.official.ready(self.routes.official()).await {
            Ok(Ready {
                client,
                warnings: more,
            }) => {
                warnings.extend(more);
                client
            }
            Err(errors) => return refuse(method, [warnings, errors].concat()),
        };
        let mut addition = (!warnings.is_empty())
            .then(|| diagnose(method, warnings).ok())
            .flatten();
        let replies = client
            .call(method, request)
            .map(move |reply| match addition.take() {
                Some(addition) => Ok([reply?, addition].concat().into()),
                None => reply,
            });
        let method: Arc<str> = method.into();
        let explained = replies.then(move |reply| {
            let (this, method) = (self.clone(), method.clone());
            async move {
                let Err(status) = &reply else { return reply };
                let crash = this.official.explain(status).await;
                crash.map_or(reply, |crash| diagnose(&method, vec![crash]))
            }
        });
        explained.boxed()
    }

    fn warn_once(&self, topic: &str, summary: &str, lack: &str) -> Option<Diagnostic> {
        self.post.is_first_to_mention(topic).then(|| Diagnostic {
            severity: Severity::Warning.into(),
            summary: summary.to_owned(),
            detail: format!(
                "Unlike awsedge {}, {} {lack}. So that you lose nothing it does the work here, \
                 without awsedge's waits and deferred deletes. Closer releases of the two avoid this.",
                env!("CARGO_PKG_VERSION"),
                self.official.name()
            ),
            attribute: None,
        })
    }
}

fn convert_replies(replies: Replies, call: Call, route: Arc<Route>) -> Replies {
    let converted = replies.map(move |reply| match &*route {
        Route::Ours { outward, .. } => Ok((call.convert_reply)(reply?, outward)
            .unwrap_or_else(|cause| (call.report)(vec![error(OUR_FAULT, &cause)]))),
        _ => reply,
    });
    converted.boxed()
}
