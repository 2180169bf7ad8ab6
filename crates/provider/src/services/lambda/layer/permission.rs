//! `aws_lambda_layer_version_permission`.

use aws_sdk_lambda::operation::add_layer_version_permission::AddLayerVersionPermissionOutput;

use crate::services::lambda::policy::{self, Statement};
use crate::services::prelude::*;

/// Lets an account, an organization or anyone use a version of a layer.
///
/// Import it as `layer,version,statement_id`. Without the last part it is the policy's first statement.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(create = aws_sdk_lambda::AddLayerVersionPermission)]
pub struct LayerPermission {
    /// The layer's name or ARN.
    #[tf(required, replace, spelling = super::spelling)]
    layer_name: String,
    /// The version's number.
    #[tf(required, replace)]
    version_number: i64,
    /// The statement's id in the version's policy.
    #[tf(required, replace)]
    statement_id: String,
    /// What is allowed, which is `lambda:GetLayerVersion`.
    #[tf(required, replace)]
    action: String,
    /// An account id, or `*`.
    #[tf(required, replace, spelling = policy::principal_spelling)]
    principal: String,
    /// With a principal of `*`, allows only accounts in this organization.
    #[tf(optional, nullable, replace)]
    organization_id: Option<String>,
    /// Leaves the statement in AWS when the resource is destroyed or replaced.
    #[tf(optional, default = false, local)]
    skip_destroy: bool,
    /// The version's whole policy, in JSON.
    #[tf(computed)]
    policy: String,
    /// Changes whenever the policy does.
    #[tf(computed)]
    revision_id: String,
    /// The layer and the version, joined by a comma.
    #[tf(optional, computed)]
    id: String,
}

impl Resource for LayerPermission {
    const SPEC: Spec = Spec::legacy("aws_lambda_layer_version_permission").regional();

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = self.fill(cx.lambda().add_layer_version_permission())?;
        let _writing = cx.lock(&self.label(cx)).await?;
        let was_free = self.clone().read(cx).await.found()?.is_none();
        let recover = || async {
            self.clone().read(cx).await?;
            Ok(was_free.then(|| AddLayerVersionPermissionOutput::builder().build()))
        };
        match cx.create(|| request.clone().send(), recover).await {
            Err(error) if policy::is_id_taken(&error) => {
                let what = format!(
                    "a statement {} in the {}",
                    self.statement_id,
                    self.label(cx)
                );
                let id = format!(
                    "{},{},{}",
                    self.layer_name, self.version_number, self.statement_id
                );
                Err(Error::taken(what, id).at(Self::STATEMENT_ID))
            }
            outcome => outcome.map(|_| Written::Sent),
        }
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let request = cx
            .lambda()
            .get_layer_version_policy()
            .layer_name(&self.layer_name);
        let request = request.version_number(self.version_number);
        let reply = cx.call(|| request.clone().send()).await?;
        let statement = (Statement::all_in(reply.policy())?.into_iter())
            .find(|each| self.statement_id.is_empty() || each.id() == self.statement_id)
            .ok_or_else(|| Error::gone(format!("such statement in the {}", self.label(cx))))?;
        self.statement_id = statement.id().to_owned();
        self.action = statement.action();
        self.principal = policy::principal_spelling(&statement.principal());
        self.organization_id = statement.condition("StringEquals", "aws:PrincipalOrgID");
        self.policy = reply.policy.unwrap_or_default();
        self.revision_id = reply.revision_id.unwrap_or_default();
        self.id = format!("{},{}", self.layer_name, self.version_number);
        Ok(())
    }

    async fn delete(&self, cx: &Context) -> Result {
        if self.skip_destroy {
            return Ok(());
        }
        let request = (cx.lambda().remove_layer_version_permission())
            .layer_name(&self.layer_name)
            .version_number(self.version_number)
            .statement_id(&self.statement_id);
        let _writing = cx.lock(&self.label(cx)).await?;
        cx.call(|| request.clone().send()).await.map(drop)
    }

    fn import(id: &str) -> Result<Self> {
        let mut parts = id.splitn(3, ',');
        let layer = parts.next().filter(|layer| !layer.is_empty());
        let version = parts.next().and_then(|version| version.parse().ok());
        let (layer, version_number) = (layer.zip(version)).ok_or_else(|| {
            Error::bad_import_id(id, "layer,version or layer,version,statement_id")
        })?;
        Ok(Self {
            layer_name: layer.to_owned(),
            version_number,
            statement_id: parts.next().unwrap_or_default().to_owned(),
            ..Self::default()
        })
    }
}

impl LayerPermission {
    fn label(&self, cx: &Context) -> String {
        let name = super::spelling(&self.layer_name);
        format!(
            "policy of the layer {name}:{} in {}",
            self.version_number,
            cx.region()
        )
    }
}
