//! The life of a setting that is a resource.

use futures_util::{StreamExt, TryStreamExt, stream};
use tfplugin::check::{length, matches};
use tfplugin::{Attribute, Body, Element, Type, Value};
use tokio::time::Instant;

use super::obstacle;
use super::part::{Part, describe};
use super::remote::Remote;
use crate::services::prelude::*;

const BUCKET: &str = "bucket";
const OWNER: &str = "expected_bucket_owner";
const ID: &str = "id";
const PARALLEL_READS: usize = 10;

/// A part that has a type of its own.
pub trait Standalone: Part {
    const SPEC: Spec;
    /// Whether it has the argument `expected_bucket_owner`.
    const HAS_OWNER: bool = true;

    fn check(_config: &View<Self>, _report: &Report) {}

    fn plan(_plan: &mut Plan<'_, '_, Self>) -> Result {
        Ok(())
    }

    /// Deletes it, and waits until reads show that.
    fn remove(&self, bucket: &Remote) -> impl Future<Output = Result> + Send;

    /// Whether a bucket has this although nobody asked for it.
    fn is_default(&self) -> bool {
        false
    }

    /// What its id ends in, after the bucket and its owner.
    fn id_ending(&self) -> Option<&str> {
        None
    }

    /// `None` unless an id may end so.
    fn from_id_ending(_ending: &str) -> Option<Self> {
        None
    }

    /// Alters the attributes that all settings share.
    fn redeclare(attribute: Attribute) -> Attribute {
        attribute
    }

    fn upgrade(_version: i64, _state: &mut serde_json::Value) {}
}

/// A setting, with the attributes that name its bucket.
#[derive(Default)]
pub struct OnBucket<S> {
    bucket: String,
    owner: String,
    id: String,
    setting: S,
}

/// Every bucket in the region that has the setting.
#[derive(Block, Default)]
pub struct EveryBucket {}

pub const fn spec(name: &'static str) -> Spec {
    Spec::legacy(name).regional().identity(&[BUCKET])
}

impl<S: Standalone> Setting for OnBucket<S> {
    const SPEC: Spec = S::SPEC;

    fn check(config: &View<Self>, report: &Report) {
        S::check(&config.flattened(), report);
    }

    fn plan(plan: &mut Plan<'_, '_, Self>) -> Result {
        S::plan(&mut plan.flattened())
    }

    fn parent(&self) -> String {
        Remote::lock_name(&self.bucket)
    }

    async fn put(&mut self, cx: &Context) -> Result<Written> {
        let bucket = self.remote(cx);
        let before = bucket.look_first(&self.setting).await?;
        bucket.write(&self.setting, before.as_ref()).await?;
        self.derive_id();
        let rival = before.filter(|before| !before.is_met && bucket.is_create());
        if let Some(held) = rival.and_then(|it| it.held).filter(|it| !it.is_default()) {
            let summary = format!("This overwrote the bucket's {}", S::NAME);
            cx.warn(
                summary,
                rivalry(&self.bucket, "had", S::NAME, &describe(&held)),
            );
        }
        // `wait` reads it.
        Ok(Written::Shown)
    }

    async fn outwait(&self, refusal: Error, first_tried: Instant, cx: &Context) -> Result {
        obstacle::outwait(refusal, first_tried, &self.remote(cx)).await
    }

    async fn wait(&mut self, cx: &Context) -> Result {
        let seen = self.remote(cx).read_back(&self.setting).await?;
        self.setting = seen.held.ok_or_else(|| self.missing())?;
        if !seen.is_met {
            let held = describe(&self.setting);
            let summary = format!("The bucket's {} is not what was written", S::NAME);
            cx.warn(summary, rivalry(&self.bucket, "now has", S::NAME, &held));
        }
        Ok(())
    }

    async fn get(&mut self, cx: &Context) -> Result {
        let held = self.remote(cx).read(&self.setting).await?;
        self.setting = held.ok_or_else(|| self.missing())?;
        self.derive_id();
        Ok(())
    }

    async fn reset(&self, cx: &Context) -> Result {
        self.setting.remove(&self.remote(cx)).await
    }

    fn import(id: &str) -> Result<Self> {
        Self::parse(id).ok_or_else(|| {
            let form = match S::HAS_OWNER {
                true => "the bucket's name, or name,account",
                false => "the bucket's name",
            };
            Error::bad_import_id(id, form)
        })
    }

    fn upgrade(version: i64, state: &mut serde_json::Value) {
        S::upgrade(version, state);
    }
}

impl<S: Standalone> Listable for OnBucket<S> {
    type Filter = EveryBucket;

    async fn list(_: EveryBucket, cx: &Context) -> Result<Vec<(String, Self)>> {
        let having = |name: String| async move {
            let held = S::get(&Remote::new(&name, cx)).await.found()?.flatten();
            Ok::<_, Error>(held.map(|_| (name.clone(), Self::of(&name))))
        };
        let reads = Vec::from_iter(Remote::all(cx).await?.into_iter().map(having));
        let found: Vec<_> = (stream::iter(reads).buffered(PARALLEL_READS).try_collect()).await?;
        Ok(found.into_iter().flatten().collect())
    }
}

impl<S: Standalone> OnBucket<S> {
    fn of(bucket: &str) -> Self {
        Self {
            bucket: bucket.to_owned(),
            ..Self::default()
        }
    }

    fn parse(id: &str) -> Option<Self> {
        let mut parts = id.split(',').peekable();
        let mut parsed = Self::of(parts.next().filter(|name| !name.is_empty())?);
        let is_account = |part: &&str| part.len() == 12 && part.bytes().all(|b| b.is_ascii_digit());
        if let Some(owner) = parts.next_if(|part| S::HAS_OWNER && is_account(part)) {
            parsed.owner = owner.to_owned();
        }
        if let Some(ending) = parts.next() {
            parsed.setting = S::from_id_ending(ending)?;
        }
        parts.next().is_none().then_some(parsed)
    }

    fn derive_id(&mut self) {
        let ending = self.setting.id_ending().unwrap_or_default();
        let parts = [self.bucket.as_str(), &self.owner, ending].into_iter();
        self.id = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(",");
    }

    fn remote(&self, cx: &Context) -> Remote {
        Remote {
            owner: Some(self.owner.clone()).filter(|owner| !owner.is_empty()),
            ..Remote::new(&self.bucket, cx)
        }
    }

    fn missing(&self) -> Error {
        Error::gone(format!("{} on the bucket \"{}\"", S::NAME, self.bucket))
    }
}

impl<S: Standalone> Block for OnBucket<S> {
    fn body() -> Body {
        let mut body = S::body();
        let wanted = |each: &Attribute| S::HAS_OWNER || each.name != OWNER;
        for attribute in shared_attributes().into_iter().filter(wanted) {
            body.add(S::redeclare(attribute));
        }
        body
    }
}

impl<S: Standalone> Element for OnBucket<S> {
    fn element_type() -> Type {
        Type::Object(Self::body())
    }

    fn to_value(&self) -> Value {
        let mut object = self.setting.to_value();
        object.set(BUCKET, self.bucket.as_str());
        object.set(ID, self.id.as_str());
        if S::HAS_OWNER {
            object.set(OWNER, self.owner.as_str());
        }
        object
    }

    fn from_value(value: &Value) -> Self {
        let text = |name| String::from_value(value.get(name));
        Self {
            bucket: text(BUCKET),
            owner: text(OWNER),
            id: text(ID),
            setting: S::from_value(value),
        }
    }
}

fn shared_attributes() -> [Attribute; 3] {
    let text = Attribute::of::<String>;
    [
        (text(BUCKET, "The bucket's name.").required().replace()).check(length(1..=255)),
        (text(OWNER, "The account that must own the bucket.")
            .optional()
            .replace())
        .check(matches(r"\d{12}", "an account's id"))
        .deprecated("hashicorp/aws is going to drop it."),
        text(ID, "Its import id.").optional().computed(),
    ]
}

fn rivalry(bucket: &str, verb: &str, setting: &str, held: &str) -> String {
    format!(
        "The bucket \"{bucket}\" {verb} this {setting}:\n\n{held}\n\nA bucket has only one. If another \
         resource, stack or argument of aws_s3_bucket sets it too, each apply undoes the other's: merge \
         them into one resource."
    )
}
