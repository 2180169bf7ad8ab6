//! The data source `aws_lambda_layer_version`.

use aws_sdk_lambda::types as aws;

use super::version::Published;
use crate::services::prelude::*;

/// Looks up a version of a layer: the one named, or else the newest that suits.
#[derive(Block, Default)]
pub struct LayerLookup {
    /// The layer's name or ARN.
    #[tf(optional, computed, conflicts(layer_version_arn))]
    layer_name: String,
    /// The ARN of a version, or of a layer for its newest version.
    #[tf(optional, computed, check = parses(check_arn))]
    layer_version_arn: String,
    /// The version's number.
    #[tf(
        optional,
        computed,
        conflicts(compatible_runtime, compatible_architecture, layer_version_arn)
    )]
    version: Option<i64>,
    /// A runtime that the version must suit.
    #[tf(optional, check = known(aws::Runtime::values()))]
    compatible_runtime: Option<String>,
    /// An architecture that the version must suit.
    #[tf(optional, check = known(aws::Architecture::values()))]
    compatible_architecture: Option<String>,
    #[tf(flatten, computed)]
    published: Published,
    /// The zip's SHA-256, in base64.
    #[tf(computed, deprecated = "Use code_sha256.")]
    source_code_hash: String,
    /// The version's ARN.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for LayerLookup {
    const SPEC: Spec = Spec::legacy("aws_lambda_layer_version").regional();

    fn check(config: &View<Self>, report: &Report) {
        let name = config.get(Self::LAYER_NAME);
        if name.is_unset() && config.get(Self::LAYER_VERSION_ARN).is_unset() {
            report.add(name.error("Missing layer_name", "Set layer_name or layer_version_arn."));
        }
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let by_name = (
            self.layer_name.as_str(),
            self.version.filter(|version| *version != 0),
        );
        let (layer, version) = super::split_arn(&self.layer_version_arn).unwrap_or(by_name);
        let version = match version {
            Some(version) => version,
            None => {
                let (runtime, architecture) = (
                    self.compatible_runtime.to_aws()?,
                    self.compatible_architecture.to_aws()?,
                );
                let newest = super::newest(layer, runtime, architecture, cx).await?;
                newest
                    .ok_or_else(|| Error::gone(format!("suitable version of the layer {layer}")))?
            }
        };
        self.published = super::get(layer, version, cx).await?.into();
        self.version = Some(version);
        self.layer_name = super::spelling(&self.published.layer_arn);
        self.source_code_hash = self.published.content.code_sha256.clone();
        self.layer_version_arn = self.published.arn.clone();
        self.id = self.published.arn.clone();
        Ok(())
    }
}

fn check_arn(text: &str) -> Result<(), String> {
    let expected = "must be the ARN of a layer, or of one of its versions";
    super::split_arn(text)
        .map(drop)
        .ok_or_else(|| expected.to_owned())
}
