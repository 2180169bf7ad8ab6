//! The data sources `aws_lambda_function` and `aws_lambda_functions`.

use super::{Function, read, versions};
use crate::services::lambda::reference::{self, FunctionRef, invoke_arn, streaming_invoke_arn};
use crate::services::prelude::*;

/// A function's newest published version, or the version or alias that you name.
///
/// A distribution in another stack can follow `qualified_arn`.
#[derive(Block, Default)]
pub struct FunctionData {
    /// The function's name, partial ARN or ARN.
    #[tf(required, check = parses(reference::check))]
    function_name: String,
    /// A version or an alias. Without it you get the newest published version, or `$LATEST` if there is none.
    #[tf(optional, check = parses(reference::check_qualifier))]
    qualifier: Option<String>,
    /// The same as `code_sha256`.
    #[tf(computed, deprecated = "Use code_sha256.")]
    source_code_hash: String,
    /// The function's tags.
    #[tf(optional, computed)]
    tags: Tags,
    /// The function's name.
    #[tf(optional, computed)]
    id: String,
    #[tf(flatten, computed)]
    #[tf(except(
        filename,
        function_name_prefix,
        image_config,
        keep_versions,
        package_type,
        publish,
        publish_to
    ))]
    #[tf(except(
        replace_security_groups_on_destroy,
        replacement_security_group_ids,
        skip_destroy
    ))]
    #[tf(except(s3_bucket, s3_key, s3_object_version, snap_start, tags_all))]
    function: Function,
}

/// Every function in a region.
#[derive(Block, Default)]
pub struct FunctionsData {
    /// Their names.
    #[tf(computed)]
    function_names: Vec<String>,
    /// Their ARNs, in the same order.
    #[tf(computed)]
    function_arns: Vec<String>,
    /// The region.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for FunctionData {
    const SPEC: Spec = Spec::legacy("aws_lambda_function").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let named = FunctionRef::parse(&self.function_name);
        let cx = &cx.in_region(named.region.unwrap_or(cx.region()));
        let (mut function, mut qualifier) = (self.function_name.clone(), self.qualifier.clone());
        reference::split_qualifier(&mut function, &mut qualifier);
        // Tags and reserved concurrency belong to the function as a whole, which a policy need not cover.
        let whole = read::get(named.unqualified, cx).await.permitted()?;
        let qualifier = match qualifier {
            Some(given) => given,
            None => versions::newest(&function, cx).await?,
        };
        let version = read::get(&format!("{function}:{qualifier}"), cx).await?;
        let function = &mut self.function;
        function.take_in(&version);
        function.warn_of_withheld(&version, cx);
        function.take_in_shared(whole.as_ref().unwrap_or(&version));
        function.version = version.configuration.version.unwrap_or_default();
        function.qualified_arn = format!("{}:{qualifier}", function.arn);
        function.qualified_invoke_arn = invoke_arn(&function.qualified_arn);
        function.response_streaming_invoke_arn = streaming_invoke_arn(&function.qualified_arn);

        function.code_signing_config_arn = Some(
            function
                .signing_config(&Default::default(), cx)
                .await?
                .unwrap_or_default(),
        );
        for text in [
            &mut function.handler,
            &mut function.runtime,
            &mut function.image_uri,
            &mut function.kms_key_arn,
            &mut function.source_kms_key_arn,
        ] {
            text.get_or_insert_default();
        }
        self.source_code_hash = function.code_sha256.clone();
        self.tags = function.tags_all.clone();
        self.id = self.function_name.clone();
        Ok(())
    }
}

impl DataSource for FunctionsData {
    const SPEC: Spec = Spec::legacy("aws_lambda_functions").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let functions = read::all(cx).await?.into_iter();
        (self.function_names, self.function_arns) = functions
            .filter_map(|each| each.function_name.zip(each.function_arn))
            .unzip();
        self.id = cx.region().to_owned();
        Ok(())
    }
}
