//! `aws_s3_bucket`.
//!
//! A bucket holds data, so it is never marked, swept, revived or adopted.

mod address;
mod control;
mod creation;
mod emptying;
mod inline;
mod lookup;
mod tags;

use engine::names;
use engine::registry::Registry;

use super::setting::prelude::*;
use address::Address;
use inline::Inline;

pub fn register(registry: &mut Registry) {
    registry.listable::<Bucket>();
    lookup::register(registry);
}

/// A bucket. The deprecated arguments show its settings, whoever made them, and removing one changes nothing.
#[derive(Block, Default)]
pub struct Bucket {
    /// The bucket's name. Without one, a unique name is made.
    #[tf(optional, computed, replace, check = length(0..=63))]
    bucket: String,
    /// The beginning of a unique name.
    #[tf(optional, computed, replace, check = length(0..=63 - names::SUFFIX_LENGTH))]
    bucket_prefix: String,
    /// `account-regional` is for a name that ends in `-ACCOUNT-REGION-an`, which no other account can take.
    #[tf(optional, computed, replace, check = known(aws::BucketNamespace::values()))]
    bucket_namespace: String,
    /// Whether a destroy deletes every object and version in it, locked ones too. Apply it before the destroy.
    #[tf(optional, default = false, local)]
    force_destroy: bool,
    /// The tags, with the provider's `default_tags`.
    #[tf(optional, computed, label)]
    tags_all: Tags,
    #[tf(flatten)]
    inline: Inline,
    #[tf(flatten)]
    address: Address,
    /// The bucket's name.
    #[tf(optional, computed)]
    id: String,
}

/// Every bucket in the region.
#[derive(Block, Default)]
pub struct Everything {}

impl Resource for Bucket {
    const SPEC: Spec = Spec::legacy("aws_s3_bucket")
        .regional()
        .identity(&["bucket"])
        .timeouts(&[Phase::Create, Phase::Read, Phase::Update, Phase::Delete])
        .minutes(60);

    fn check(config: &View<Self>, report: &Report) {
        let (name, prefix) = (config.get(Self::BUCKET), config.get(Self::BUCKET_PREFIX));
        let is_made = creation::prefix_of(&name.partial()) == Some(&prefix.partial());
        if !is_made {
            names::check_choice(&name, &prefix, report);
        }
        inline::check(&config.flattened(), report);
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, _cx: &Context) -> Result {
        inline::plan(&mut plan.flattened());
        creation::check_name(plan)
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        if self.bucket.is_empty() {
            self.bucket = self.made_up_name(cx)?;
        }
        let bucket = Remote::new(&self.bucket, cx);
        self.make(&bucket).await?;
        self.id = self.bucket.clone();
        cx.commit();
        creation::until_seen(&bucket).await?;
        tags::complete(&self.tags_all, &bucket).await?;
        self.inline.write(&bucket).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let bucket = Remote::new(&self.bucket, cx);
        let (region, tags, inline) = tokio::join!(
            bucket.head(),
            tags::read(&self.tags_all, &bucket),
            self.inline.read(&bucket)
        );
        self.address = Address::of(&bucket, &region.or_gone()?);
        self.tags_all = tags?;
        inline?;
        self.bucket_prefix = creation::prefix_of(&self.bucket)
            .unwrap_or_default()
            .to_owned();
        self.bucket_namespace = creation::namespace_of(&self.bucket).to_owned();
        self.id = self.bucket.clone();
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.inline.write(&Remote::new(&self.bucket, cx)).await?;
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.tags_all, change, &Remote::new(&self.bucket, cx)).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let bucket = Remote::new(&self.bucket, cx);
        let _turn = cx.lock_regional(&Remote::lock_name(&self.bucket)).await?;
        loop {
            match call!(bucket, delete_bucket) {
                Err(error) if error.is("BucketNotEmpty") && self.force_destroy => {
                    emptying::empty(&bucket, self.inline.is_locked()).await?;
                }
                Err(error) if error.is("BucketNotEmpty") => {
                    return Err(error.advise(
                        "Nothing in the bucket was deleted. Empty it, older versions too, or apply \
                         force_destroy = true first, which makes the destroy delete them for good.",
                    ));
                }
                outcome => break drop(outcome?),
            }
        }
        creation::note_delete(&bucket).await;
        cx.until_unseen(|| bucket.head()).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        match id.contains([':', '/', ',']) {
            true => Err(Error::bad_import_id(id, "the bucket's name")),
            false => Ok(Self::named(id)),
        }
    }

    /// Or a configuration that names the namespace would replace the bucket, in a plan with no refresh.
    fn upgrade(_version: i64, state: &mut serde_json::Value) {
        let (name, field) = (Self::BUCKET.name, Self::BUCKET_NAMESPACE.name);
        if state[field].is_null() {
            state[field] = creation::namespace_of(state[name].as_str().unwrap_or_default()).into();
        }
    }
}

impl Listable for Bucket {
    type Filter = Everything;

    async fn list(_: Everything, cx: &Context) -> Result<Vec<(String, Self)>> {
        let names = Remote::all(cx).await?.into_iter();
        Ok(names
            .map(|name| (name.clone(), Self::named(&name)))
            .collect())
    }
}

impl Bucket {
    fn named(name: &str) -> Self {
        Self {
            bucket: name.to_owned(),
            ..Self::default()
        }
    }
}
