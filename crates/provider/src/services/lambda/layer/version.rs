//! `aws_lambda_layer_version`.

use aws_sdk_lambda::operation::get_layer_version::GetLayerVersionOutput;
use aws_sdk_lambda::operation::publish_layer_version::PublishLayerVersionOutput;
use aws_sdk_lambda::types as aws;

use crate::services::lambda::listed;
use crate::services::lambda::package::{self, Package};
use crate::services::prelude::*;

/// A version of a layer: code that functions share. A version never changes, so each change publishes another.
///
/// Import it by the version's ARN.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::PublishLayerVersion)]
#[wire(content = aws::LayerVersionContentInput)]
pub struct LayerVersion {
    /// The layer's name or ARN.
    #[tf(required, replace, spelling = super::spelling)]
    layer_name: String,
    /// The path of a local zip.
    #[tf(
        optional,
        nullable,
        replace,
        conflicts(s3_bucket, s3_key, s3_object_version)
    )]
    #[wire(skip)]
    filename: Option<String>,
    /// The bucket that holds the zip.
    #[tf(optional, nullable, replace, requires(s3_key))]
    #[wire(only(content))]
    s3_bucket: Option<String>,
    /// The zip's key in that bucket.
    #[tf(optional, nullable, replace, requires(s3_bucket))]
    #[wire(only(content))]
    s3_key: Option<String>,
    /// The version of that object.
    #[tf(optional, nullable, replace)]
    #[wire(only(content))]
    s3_object_version: Option<String>,
    /// Any text that changes with the zip, usually its `filebase64sha256`.
    #[tf(optional, computed, replace)]
    #[wire(skip)]
    source_code_hash: String,
    /// Leaves the version in AWS when the resource is destroyed or replaced.
    #[tf(optional, default = false, local)]
    skip_destroy: bool,
    #[tf(flatten)]
    published: Published,
    /// The version's number.
    #[tf(computed)]
    version: String,
    /// The version's ARN.
    #[tf(optional, computed)]
    id: String,
}

/// What AWS tells of a version.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::PublishLayerVersion, read = aws_sdk_lambda::GetLayerVersion)]
pub struct Published {
    /// What the version is for.
    #[tf(optional, replace)]
    description: String,
    /// The licence: an SPDX id, a URL or its text.
    #[tf(optional, replace, check = length(0..=512))]
    license_info: String,
    /// The runtimes that it suits.
    #[tf(optional, replace, check = known(aws::Runtime::values()))]
    compatible_runtimes: BTreeSet<String>,
    /// The architectures that it suits.
    #[tf(optional, replace, check = known(aws::Architecture::values()))]
    compatible_architectures: BTreeSet<String>,
    /// The version's ARN.
    #[tf(computed)]
    #[wire(name = layer_version_arn)]
    pub arn: String,
    /// The layer's ARN, without a version.
    #[tf(computed)]
    pub layer_arn: String,
    /// When it was published.
    #[tf(computed)]
    created_date: String,
    #[tf(flatten)]
    #[wire(skip)]
    pub content: Content,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(read = aws::LayerVersionContentOutput)]
pub struct Content {
    /// The zip's SHA-256, in base64.
    #[tf(computed)]
    pub code_sha256: String,
    /// The zip's size in bytes.
    #[tf(computed)]
    #[wire(name = code_size)]
    source_code_size: i64,
    /// The job that signed it.
    #[tf(computed)]
    signing_job_arn: String,
    /// The profile that signed it.
    #[tf(computed)]
    signing_profile_version_arn: String,
}

/// Lists every version of every layer.
#[derive(Block, Default)]
pub struct Filter {}

impl Resource for LayerVersion {
    const SPEC: Spec = Spec::legacy("aws_lambda_layer_version")
        .regional()
        .identity(&["layer_name", "version"]);

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let has_no_hash = plan.config().get(Self::SOURCE_CODE_HASH).is_unset();
        let staying = plan.prior().filter(|_| !plan.is_replacement());
        if let Some(prior) = staying
            .as_ref()
            .filter(|it| has_no_hash && it.s3_object_version.is_none())
        {
            let (place, shown) = (
                prior.s3_bucket.as_ref().zip(prior.s3_key.as_ref()),
                &prior.published,
            );
            let size = Some(shown.content.source_code_size);
            package::warn_of_newer_object(place, &shown.created_date, size, cx).await;
        }
        let Some(Some(filename)) = plan
            .known(Self::FILENAME)
            .filter(|name| name.as_deref() != Some(""))
        else {
            return Ok(());
        };
        let Some(prior) = staying else {
            return package::check_if_built(&filename)
                .await
                .map_err(|error| error.at(Self::FILENAME));
        };
        if has_no_hash
            && package::sha256(&filename)
                .await
                .is_ok_and(|local| local != prior.published.content.code_sha256)
        {
            cx.report(plan.config().get(Self::FILENAME).warning(
                format!("The zip of the layer {} has changed, and will not be published", prior.layer_name),
                format!("To publish it whenever it changes, set source_code_hash = filebase64sha256({filename:?})."),
            ));
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        // One at a time, so that a version that appears after a lost reply is not a sibling's.
        let name = super::spelling(&self.layer_name);
        let _publishing = cx.lock_regional(&format!("layer {name}")).await?;
        if self.filename.is_none() && self.s3_bucket.is_none() {
            return Err(Error::new(
                "The layer has no code",
                "Set filename, or s3_bucket and s3_key.",
            ));
        }
        let package = package::load(self.filename.as_deref()).await;
        let package = package.map_err(|error| error.at(Self::FILENAME))?;
        let content = aws::LayerVersionContentInput::builder().set_zip_file(Package::zip(&package));
        let request = cx.lambda().publish_layer_version();
        let request = self.fill(request.content(self.fill(content)?.build()))?;
        let before = super::newest(&self.layer_name, None, None, cx);
        let before = cx.optional(before).await.permitted()?;
        let recover = || async {
            let Some(before) = before else {
                return Ok(None);
            };
            let made = self.published_after(before.unwrap_or_default(), cx).await?;
            Ok(made.map(|version| {
                PublishLayerVersionOutput::builder()
                    .version(version)
                    .build()
            }))
        };
        self.version = cx
            .create(|| request.clone().send(), recover)
            .await?
            .version
            .to_string();
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.published = super::get(&self.layer_name, self.number()?, cx)
            .await?
            .into();
        self.id = self.published.arn.clone();
        Ok(())
    }

    async fn delete(&self, cx: &Context) -> Result {
        if self.skip_destroy {
            return Ok(());
        }
        let request = cx
            .lambda()
            .delete_layer_version()
            .layer_name(&self.layer_name);
        let request = request.version_number(self.number()?);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    fn import(id: &str) -> Result<Self> {
        let Some((layer, Some(version))) = super::split_arn(id) else {
            return Err(Error::bad_import_id(
                id,
                "the version's ARN, which ends in its number",
            ));
        };
        let mut imported = Self::numbered(&super::spelling(layer), version);
        imported.published.arn = id.to_owned();
        Ok(imported)
    }
}

impl Listable for LayerVersion {
    type Filter = Filter;

    async fn list(_filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let mut all = Vec::new();
        for layer in listed!(cx, cx.lambda().list_layers(), layers)? {
            let name = layer.layer_name().unwrap_or_default();
            let request = cx.lambda().list_layer_versions().layer_name(name);
            for each in listed!(cx, request, layer_versions)? {
                all.push((
                    format!("{name}:{}", each.version),
                    Self::numbered(name, each.version),
                ));
            }
        }
        Ok(all)
    }
}

impl LayerVersion {
    fn numbered(name: &str, version: i64) -> Self {
        Self {
            layer_name: name.to_owned(),
            version: version.to_string(),
            ..Self::default()
        }
    }

    fn number(&self) -> Result<i64> {
        let malformed = || {
            Error::new(
                "Malformed version",
                format!("{:?} is not a number.", self.version),
            )
        };
        self.version.parse().map_err(|_| malformed())
    }

    /// A version newer than `last` that holds just what this one asks for.
    async fn published_after(&self, last: i64, cx: &Context) -> Result<Option<i64>> {
        let newest = super::newest(&self.layer_name, None, None, cx).await?;
        let sha256 = match &self.filename {
            Some(filename) => Some(package::sha256(filename).await?),
            None => None,
        };
        for version in (last + 1..=newest.unwrap_or_default()).rev() {
            let held = super::get(&self.layer_name, version, cx).await.found()?;
            // A gap means deleted versions, which are older than any attempt of ours.
            let Some(held) = held.map(Published::from) else {
                break;
            };
            let is_same_code = sha256
                .as_ref()
                .is_none_or(|sha256| *sha256 == held.content.code_sha256);
            if is_same_code && held.labels() == self.published.labels() {
                return Ok(Some(version));
            }
        }
        Ok(None)
    }
}

impl Published {
    fn labels(&self) -> (&str, &str, &BTreeSet<String>, &BTreeSet<String>) {
        (
            &self.description,
            &self.license_info,
            &self.compatible_runtimes,
            &self.compatible_architectures,
        )
    }
}

impl From<GetLayerVersionOutput> for Published {
    fn from(reply: GetLayerVersionOutput) -> Self {
        Self {
            content: Content::from_aws(reply.content()),
            ..Self::from_aws(Some(&reply))
        }
    }
}
