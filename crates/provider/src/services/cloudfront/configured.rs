//! The life of an object that is one configuration with an id and an ETag, and is marked in its comment.
//!
//! A type declares its attributes, implements [`Configured`], and names its SDK calls in [`configured!`].

use std::sync::{Arc, OnceLock};

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::AfterDeserializationInterceptorContextRef;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::ConfigBag;
use engine::arn;
use engine::calls::Sending;
use engine::deferred::{self, Deferrable, Remote};

use super::creation::{self, Made, Named};
use crate::services::cloudfront::usage;
use crate::services::prelude::*;

/// What sets one type apart.
pub trait Configured: Calls {
    /// Each object's id, with its name and comment.
    fn list(cx: &Context) -> impl Future<Output = Result<Vec<Remote>>> + Send;

    /// `None` for a type that has only a caller reference.
    fn name(&self) -> Option<&str>;

    /// Empty for a type that has none.
    fn caller_reference(&self) -> &str {
        ""
    }

    /// Rules that span attributes.
    fn check_together(_config: &View<Self>, _report: &Report) {}

    /// Before a create: makes up what the user need not give.
    fn prepare(&mut self) {}

    /// Before an update: takes over what may never change.
    fn inherit(&mut self, _current: &Self) {}

    /// After a read: fills in what is not part of the configuration.
    fn complete(&mut self, _object: &Self::Object, _cx: &Context) {}

    /// Takes out what the SDK made of elements that `reply` has empty.
    fn prune(_config: &mut Self::Config, _reply: &str) {}

    /// Why `current` cannot be given these settings, if so.
    fn cannot_replace(&self, _current: &Self) -> Option<&'static str> {
        None
    }

    /// The ids of the other objects that it keeps from being deleted.
    fn held(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }

    /// The ids by which distributions use it.
    fn used_as(id: &str, _cx: &Context) -> impl Future<Output = Result<Vec<String>>> + Send {
        std::future::ready(Ok(vec![id.to_owned()]))
    }
}

/// What [`configured!`] writes.
pub trait Calls: Block + Clone + Send + Sync + 'static + ToAws<Self::Config> {
    type Object: Send + Sync;
    type Config: Clone + Send + Sync;

    fn get(id: &str, cx: &Context) -> impl Future<Output = Result<Stored<Self>>> + Send;

    fn post(config: Self::Config, cx: &Context) -> impl Sending<Option<String>>;

    /// Conditional on the ETag.
    fn put(
        current: &Remote,
        config: Self::Config,
        cx: &Context,
    ) -> impl Future<Output = Result> + Send;
}

/// An object as AWS holds it.
pub struct Stored<T: Calls> {
    pub typed: T,
    pub config: T::Config,
    pub remote: Remote,
}

/// Keeps the text of a reply.
#[derive(Clone, Debug, Default)]
pub struct ReplyText(Arc<OnceLock<String>>);

pub async fn create<T: Configured + Named>(wanted: &T, cx: &Context) -> Result<Made> {
    let config = config_of(wanted)?;
    let send = || T::post(config.clone(), cx);
    if wanted.name().is_some() {
        return creation::create(wanted, send, cx).await;
    }
    let recover = || async {
        let is_ours = |each: &T| each.caller_reference() == wanted.caller_reference();
        Ok(matching(is_ours, cx).await?.pop().map(Some))
    };
    let id = cx.create(send, recover).await?;
    Ok(Made {
        id: id.ok_or_else(|| Error::incomplete("the new object's id"))?,
        revived: None,
    })
}

pub async fn update<T: Configured>(id: &str, wanted: &T, cx: &Context) -> Result {
    let attempt = || async {
        let current = T::get(id, cx).await?;
        let mut wanted = wanted.clone();
        wanted.inherit(&current.typed);
        T::put(&current.remote, config_of(&wanted)?, cx).await
    };
    cx.until_current(attempt).await
}

/// Finishes the deletes that waited for this update.
pub async fn release<T: Configured>(prior: &T, updated: &T, cx: &Context) {
    if !prior.held().is_subset(&updated.held()) {
        deferred::finish(cx).await;
    }
}

pub async fn users<T: Configured>(id: &str, cx: &Context) -> Result<Vec<String>> {
    usage::users(T::used_as(id, cx).await?, cx).await
}

/// For [`Configured::used_as`]: how distributions use the objects of type `Holder` that hold `id`.
pub async fn used_through<Holder: Configured>(id: &str, cx: &Context) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for holder in matching(|each: &Holder| each.held().contains(id), cx).await? {
        ids.extend(Holder::used_as(&holder, cx).await?);
    }
    Ok(ids)
}

/// For a data source that takes an id or a name.
pub async fn find<T: Configured + Deferrable>(id: &str, name: &str, cx: &Context) -> Result<T> {
    if !id.is_empty() {
        return Ok(T::get(id, cx).await?.typed);
    }
    let listed = creation::listed_as::<T>(name, cx).await?;
    let listed = listed.ok_or_else(|| Error::gone(format!("{} named \"{name}\"", T::NOUN)))?;
    Ok(T::get(&listed.id, cx).await?.typed)
}

/// For the types whose ARN no reply holds.
pub fn arn_of(kind: &str, id: &str, cx: &Context) -> String {
    let account = cx.session.account.as_deref().unwrap_or_default();
    format!(
        "arn:{}:cloudfront::{account}:{kind}/{id}",
        arn::partition(cx.region())
    )
}

/// One entry of [`Configured::list`].
pub fn entry(id: String, name: String, comment: Option<String>) -> Remote {
    Remote {
        id,
        name,
        comment: comment.unwrap_or_default(),
        ..Remote::default()
    }
}

impl ReplyText {
    pub fn text(&self) -> &str {
        self.0.get().map_or("", String::as_str)
    }
}

impl Intercept for ReplyText {
    fn name(&self) -> &'static str {
        "ReplyText"
    }

    fn read_after_deserialization(
        &self,
        context: &AfterDeserializationInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let response = context.response();
        if let Some(body) = response
            .body()
            .bytes()
            .filter(|_| response.status().is_success())
        {
            self.0
                .get_or_init(|| String::from_utf8_lossy(body).into_owned());
        }
        Ok(())
    }
}

/// Implements [`Calls`], `Resource`, `Deferrable` and `Named` for a type that has the fields `id` and `etag`.
macro_rules! configured {
    ($type:ty {
        $object:ident: $Object:ty,
        $config:ident: $Config:ty,
        named: ($name:literal, $noun:literal),
        comment: ($comment:ident, $room:literal),
        calls: [$get:ident, $create:ident, $update:ident, $delete:ident] $(,)?
    }) => {
        const _: () = {
            use engine::deferred::{self, Deferrable, Remote};
            use futures_util::TryFutureExt;
            use $crate::services::cloudfront::configured::{
                self, Calls, Configured, ReplyText, Stored,
            };
            use $crate::services::cloudfront::creation::{self, Named};

            impl Calls for $type {
                type Object = $Object;
                type Config = $Config;

                async fn get(id: &str, cx: &Context) -> Result<Stored<Self>> {
                    let (request, raw) = (cx.cloudfront().$get().id(id), ReplyText::default());
                    let send = || request.clone().customize().interceptor(raw.clone()).send();
                    let reply = cx.call(send).await?;
                    let lacking = || Error::incomplete("the configuration");
                    let object = reply.$object.ok_or_else(lacking)?;
                    let mut config = object.$config.clone().ok_or_else(lacking)?;
                    Self::prune(&mut config, raw.text());
                    let mut remote = configured::entry(
                        object.id.clone(),
                        String::new(),
                        config.$comment.clone().into(),
                    );
                    let original = deferred::notice_comment(&remote, cx);
                    if original != remote.comment {
                        config.$comment = original.into();
                    }
                    let mut typed = Self::from_aws(Some(&config));
                    typed.id.clone_from(&object.id);
                    typed.etag = reply.e_tag.unwrap_or_default();
                    typed.complete(&object, cx);
                    remote.name = typed.name().unwrap_or_default().to_owned();
                    remote.etag.clone_from(&typed.etag);
                    Ok(Stored {
                        typed,
                        config,
                        remote,
                    })
                }

                fn post(
                    config: $Config,
                    cx: &Context,
                ) -> impl engine::calls::Sending<Option<String>> {
                    let sending = cx.cloudfront().$create().$config(config).send();
                    sending.map_ok(|reply| reply.$object.map(|object| object.id))
                }

                async fn put(current: &Remote, config: $Config, cx: &Context) -> Result {
                    let request = cx.cloudfront().$update().$config(config);
                    let request = request.id(&current.id).if_match(&current.etag);
                    cx.call(|| request.clone().send()).await.map(drop)
                }
            }

            impl Resource for $type {
                const SPEC: Spec = Spec::legacy(Self::TYPE_NAME);
                const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

                fn check(config: &View<Self>, report: &Report) {
                    Self::check_together(config, report);
                }

                async fn create(&mut self, cx: &Context) -> Result<Written> {
                    self.prepare();
                    let made = configured::create(self, cx).await?;
                    self.id = made.id;
                    cx.commit();
                    match made.revived {
                        Some(_) => configured::update(&self.id, self, cx)
                            .await
                            .map(|()| Written::Sent),
                        None => Ok(Written::Sent),
                    }
                }

                async fn read(&mut self, cx: &Context) -> Result {
                    *self = Self::get(&self.id, cx).await?.typed;
                    Ok(())
                }

                async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
                    configured::update(&self.id, self, cx).await?;
                    configured::release(prior, self, cx).await;
                    Ok(Written::Sent)
                }

                async fn delete(&self, cx: &Context) -> Result {
                    deferred::delete::<Self>(&self.id, cx).await
                }

                fn import(id: &str) -> Result<Self> {
                    Ok(Self {
                        id: id.to_owned(),
                        ..Self::default()
                    })
                }
            }

            impl Deferrable for $type {
                type Holders = Distributions;

                const TYPE_NAME: &str = $name;
                const NOUN: &str = $noun;
                const MARKING: Marking = Marking::Comment($room);

                fn key(&self) -> &str {
                    &self.id
                }

                async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
                    let (held, mut wanted) = (Self::get(&marked.id, cx).await?.typed, self.clone());
                    if let Some(reason) = self.cannot_replace(&held) {
                        return Ok(Fit::Impossible(reason));
                    }
                    wanted.inherit(&held);
                    let (held, mut wanted) = (
                        configured::config_of(&held)?,
                        configured::config_of(&wanted)?,
                    );
                    wanted.$comment.clone_from(&held.$comment);
                    Ok(Fit::same_if(wanted == held))
                }

                async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
                    Self::list(cx).await
                }

                async fn look(id: &str, cx: &Context) -> Result<Remote> {
                    Ok(Self::get(id, cx).await?.remote)
                }

                async fn remove(remote: &Remote, cx: &Context) -> Result {
                    let request = cx
                        .cloudfront()
                        .$delete()
                        .id(&remote.id)
                        .if_match(&remote.etag);
                    cx.call(|| request.clone().send()).await.map(drop)
                }

                async fn set_comment(remote: &Remote, comment: String, cx: &Context) -> Result {
                    let Stored {
                        mut config,
                        remote: current,
                        ..
                    } = Self::get(&remote.id, cx).await?;
                    if current.etag != remote.etag {
                        return Err(Error::stale());
                    }
                    config.$comment = comment.into();
                    Self::put(remote, config, cx).await
                }

                async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
                    configured::users::<Self>(&remote.id, cx).await
                }
            }

            impl Named for $type {
                async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
                    creation::listed_as::<Self>(self.name().unwrap_or_default(), cx).await
                }
            }
        };
    };
}

pub(crate) use configured;

pub fn config_of<T: Calls>(wanted: &T) -> Result<T::Config> {
    wanted
        .to_aws()?
        .ok_or_else(|| Error::new("Incomplete configuration", "It has no settings."))
}

/// The ids of the objects for which `is_wanted` holds.
async fn matching<T: Configured>(
    is_wanted: impl Fn(&T) -> bool,
    cx: &Context,
) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for Remote { id, .. } in T::list(cx).await? {
        if T::get(&id, cx)
            .await
            .found()?
            .is_some_and(|stored| is_wanted(&stored.typed))
        {
            ids.push(id);
        }
    }
    Ok(ids)
}
