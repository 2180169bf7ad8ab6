//! `aws_s3_folder`.

mod bucket;
mod changes;
mod globs;
mod journal;
mod manifest;
mod plan;
#[cfg(test)]
mod properties;
mod source;
mod sync;

use engine::names;

use crate::services::prelude::*;
use bucket::Bucket;
use changes::Changes;
use journal::Upload;
use manifest::{Manifest, Record};
use source::Source;

/// The files of a directory, as objects in a bucket. hashicorp/aws has no such type.
///
/// An apply uploads the files that differ, HTML pages last, and then deletes the objects whose files are gone.
/// It overwrites what has a file's key, and the plan warns of that. It deletes only an object that still has
/// this folder's token in its `x-amz-meta-awsedge-folder` header. In a bucket with versioning, old versions stay.
/// An object that was edited or deleted in the bucket is uploaded again.
///
/// It needs `s3:ListBucket`, `s3:GetObject`, `s3:PutObject` and `s3:DeleteObject`.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Folder {
    /// The bucket's name.
    #[tf(required, replace, check = parses(bucket::check_name))]
    bucket: String,
    /// The directory. It must hold a file when it is planned, and stay as it is until the apply. If the apply
    /// builds it, take this path from the resource that does. Links within it are followed, and one that leaves
    /// it is an error. A file may have up to 5 GiB.
    #[tf(required, check = length(1..=4096))]
    source: String,
    /// The folder in the bucket, such as `docs/`. By default the files go to its root.
    #[tf(optional, replace, spelling = bucket::as_prefix, check = parses(bucket::check_key))]
    prefix: String,
    /// Globs of the files and directories to leave out, relative to `source`. As in `fileset`, `*` stays within
    /// a directory, `**/` stands for any number of them, and `{a,b}` for either.
    #[tf(optional, check = parses(globs::check))]
    exclude: Vec<String>,
    /// Headers for some of the files. Each header comes from the first rule that matches and sets it.
    #[tf(block)]
    rule: Vec<Rule>,

    /// A digest of every key, content and header, the same on any machine. Use it in an invalidation's `triggers`.
    #[tf(computed)]
    content_hash: String,
    /// How many files the latest sync adds, changes and removes, with the first few of each.
    #[tf(computed)]
    changes: String,
    /// What was uploaded, in a packed form. It is sensitive only to keep it out of plans.
    #[tf(computed, volatile, sensitive)]
    manifest: String,
    /// A made-up name, from which the token on each object comes.
    #[tf(computed)]
    id: String,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct Rule {
    /// The files, written as in `exclude`.
    #[tf(required, check = parses(globs::check))]
    glob: String,
    /// Their `Cache-Control`. By default they have none.
    #[tf(optional, check = matches("[ -~]*", "printable ASCII"))]
    cache_control: String,
    /// Their `Content-Type`. By default it follows the extension, and text is UTF-8.
    #[tf(optional, check = matches("[ -~]*", "printable ASCII"))]
    content_type: String,
}

impl Resource for Folder {
    const SPEC: Spec = Spec::exact("aws_s3_folder")
        .regional()
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(60);

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        plan::adjust(plan, cx).await
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let source = self.planned_source().await?;
        let _alone = self.lock(cx).await?;
        let unfinished = journal::take_over(self, cx);
        let mut manifest = Manifest::default();
        match &unfinished {
            Some(lease) => {
                self.id.clone_from(&lease.upload.id);
                manifest.suspect(lease.upload.names.iter().cloned());
            }
            None => self.id = names::unique("folder-"),
        }
        let changes = Changes::between(&manifest, &source);
        let upload = Upload::of_create(self, changes.names());
        self.sync(&source, manifest, upload, "", cx).await
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let mut manifest = Manifest::unpack(&self.manifest)?;
        let unrecorded = journal::names(&self.id, cx);
        let recorded = manifest.0.keys().map(String::as_str);
        let names = recorded.chain(unrecorded.iter().map(String::as_str));
        let listed = Bucket::of(self, cx).list(names.collect()).await?;
        let before = manifest.clone();
        for (name, record) in &mut manifest.0 {
            if listed.get(name).map(bucket::Listed::stamp) != Some(record.stamp) {
                record.stamp = Record::UNSURE.stamp;
            }
        }
        manifest.suspect(listed.into_keys());
        if manifest != before {
            self.manifest = manifest.pack();
        }
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        let source = self.planned_source().await?;
        let manifest = Manifest::unpack(&prior.manifest)?;
        let _alone = self.lock(cx).await?;
        let upload = Upload::of_update(self, Changes::between(&manifest, &source).names());
        self.sync(&source, manifest, upload, &prior.content_hash, cx)
            .await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let mut manifest = Manifest::unpack(&self.manifest)?;
        let _alone = self.lock(cx).await?;
        let names = Vec::from_iter(manifest.0.keys().cloned());
        // Core replaces a folder whose create failed. Its successor carries on with the same objects.
        if self.content_hash.is_empty() && journal::hand_over(self, &names, cx) {
            return Ok(());
        }
        sync::remove(&Bucket::of(self, cx), &names, &mut manifest).await?;
        journal::close(&self.id, cx);
        Ok(())
    }

    fn import(_: &str) -> Result<Self> {
        let detail = "Apply it instead. It takes over the objects that have its files' keys.";
        Err(Error::new("A folder cannot be imported", detail))
    }
}

impl Folder {
    async fn planned_source(&self) -> Result<Source> {
        let source = Source::scan(self).await?;
        match self.content_hash == source.hash {
            true => Ok(source),
            false => Err(source::changed(&self.source)),
        }
    }

    /// A key may pass from one folder to another in one apply. Its upload must not come between the look at
    /// its token and its delete.
    async fn lock(&self, cx: &Context) -> Result<impl Send + use<>> {
        cx.lock(&format!("the folders of {}", self.bucket)).await
    }

    /// After a failure, `content_hash` is `earlier_hash`.
    async fn sync(
        &mut self,
        source: &Source,
        mut manifest: Manifest,
        upload: Upload,
        earlier_hash: &str,
        cx: &Context,
    ) -> Result<Written> {
        let bucket = Bucket::of(self, cx);
        let work = sync::Work::survey(&bucket, source, &manifest).await?;
        let _lease = upload.begin(cx);
        cx.commit();
        let outcome = work.carry_out(&mut manifest).await;
        self.manifest = manifest.pack();
        // After Ctrl-C there is no error, so core holds state to the plan.
        if outcome.as_ref().is_err_and(|error| !error.is_stop()) {
            earlier_hash.clone_into(&mut self.content_hash);
        }
        journal::close(&self.id, cx);
        outcome.map(|()| Written::Shown)
    }
}
