//! `aws_lambda_permission`.

use aws_sdk_lambda::operation::add_permission::AddPermissionOutput;

use aws_sdk_lambda::types as aws;
use engine::names;

use super::policy::{self, FunctionPolicy, Statement};
use super::reference::{self, FunctionRef};
use crate::services::prelude::*;

/// Lets a service, an account or an organization call a function.
///
/// Import it as `function/statement_id` or `function:qualifier/statement_id`.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[tf(canonical = Permission::split_qualifier)]
#[wire(create = aws_sdk_lambda::AddPermission)]
pub struct Permission {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    function_name: String,
    /// The version or alias that may be called.
    #[tf(optional, replace, check = parses(reference::check_qualifier))]
    qualifier: Option<String>,
    /// What is allowed, such as `lambda:InvokeFunction`.
    #[tf(required, replace, check = matches(r"lambda:\S+|\*", "`*` or an action that starts with `lambda:`"))]
    action: String,
    /// Who is allowed: a service, an account id, the ARN of a user or role, or `*`.
    #[tf(required, replace, spelling = policy::principal_spelling)]
    principal: String,
    /// Allows only callers in this organization.
    #[tf(optional, replace)]
    principal_org_id: Option<String>,
    /// Allows a service only when it acts for this account.
    #[tf(optional, replace, check = matches(r"\d{12}", "an account id of 12 digits"))]
    source_account: Option<String>,
    /// Allows a service only when it acts for a resource that matches this ARN.
    #[tf(optional, nullable, replace)]
    source_arn: Option<String>,
    /// The token that an Alexa skill must present.
    #[tf(optional, replace, secret, check = length(0..=256))]
    event_source_token: Option<String>,
    /// Allows only calls to a function URL that has this kind of authorization.
    #[tf(optional, replace, check = known(aws::FunctionUrlAuthType::values()))]
    function_url_auth_type: Option<String>,
    /// Allows only invocations that come through a function URL.
    #[tf(optional, nullable, replace)]
    invoked_via_function_url: Option<bool>,
    /// The statement's id in the function's policy. Without one, a unique id is made.
    #[tf(optional, computed, replace)]
    #[tf(check = matches(r"[\w.-]{1,100}", "1 to 100 letters, digits, `-`, `_` or `.`"))]
    statement_id: String,
    /// How a unique statement id starts.
    #[tf(optional, computed, replace)]
    #[wire(skip)]
    statement_id_prefix: String,
    /// The statement's id.
    #[tf(optional, computed)]
    id: String,
}

/// Lists the statements in a function's policy.
#[derive(Block, Default)]
pub struct Filter {
    /// The function's name, partial ARN or ARN.
    #[tf(required, check = parses(reference::check))]
    function_name: String,
    /// The version or alias whose policy to list.
    #[tf(optional)]
    qualifier: Option<String>,
}

impl Resource for Permission {
    const SPEC: Spec = Spec::legacy("aws_lambda_permission")
        .regional()
        .addressed_by(reference::ADDRESS)
        .identity(&["function_name", "statement_id"])
        .optional_identity(&["qualifier"]);

    fn check(config: &View<Self>, report: &Report) {
        let prefix = config.get(Self::STATEMENT_ID_PREFIX);
        names::check_choice(&config.get(Self::STATEMENT_ID), &prefix, report);
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let is_made_up = self.statement_id.is_empty();
        let prefix = Some(self.statement_id_prefix.as_str()).filter(|prefix| !prefix.is_empty());
        self.statement_id = names::given_or_unique(&self.statement_id, prefix);
        let was_free = is_made_up || self.statement(cx).await?.is_none();
        let request = self.fill(cx.lambda().add_permission())?;
        let recover = || async {
            let made = self.statement(cx).await?.filter(|_| was_free);
            Ok(made.map(|made| {
                AddPermissionOutput::builder()
                    .statement(made.to_json())
                    .build()
            }))
        };
        let _writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        let added = match cx.create(|| request.clone().send(), recover).await {
            Err(error) if policy::is_id_taken(&error) => Err(Error::taken(
                format!("a {}", self.label()),
                self.import_id(),
            )
            .at(Self::STATEMENT_ID)),
            outcome => outcome,
        }?;
        cx.commit();
        self.take_in(&Statement::parse(added.statement())?);
        Ok(Written::Shown)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let statement = self.statement(cx).await?;
        self.take_in(&statement.ok_or_else(|| Error::gone(self.label()))?);
        Ok(())
    }

    async fn delete(&self, cx: &Context) -> Result {
        self.policy().remove(&self.statement_id, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        let is_whole = |(function, statement): &(&str, &str)| {
            reference::check(function).is_ok() && !statement.is_empty()
        };
        let (function, statement) = id.split_once('/').filter(is_whole).ok_or_else(|| {
            Error::bad_import_id(
                id,
                "function/statement_id or function:qualifier/statement_id",
            )
        })?;
        let mut permission = Self {
            function_name: function.to_owned(),
            statement_id: statement.to_owned(),
            ..Self::default()
        };
        permission.split_qualifier();
        Ok(permission)
    }
}

impl Listable for Permission {
    type Filter = Filter;

    async fn list(filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let blank = Self {
            function_name: filter.function_name,
            qualifier: filter.qualifier,
            ..Self::default()
        };
        let statements = blank.policy().statements(cx).await?;
        let listed = statements.iter().map(|statement| {
            let mut permission = blank.clone();
            permission.take_in(statement);
            (permission.id.clone(), permission)
        });
        Ok(listed.collect())
    }
}

impl Permission {
    fn take_in(&mut self, statement: &Statement) {
        let equals = |key| statement.condition("StringEquals", key);
        let via_url = statement.condition("Bool", "lambda:InvokedViaFunctionUrl");
        self.action = statement.action();
        self.principal = statement.principal();
        self.principal_org_id = equals("aws:PrincipalOrgID");
        self.source_account = equals("aws:SourceAccount");
        self.source_arn = statement.condition("ArnLike", "aws:SourceArn");
        self.event_source_token = equals("lambda:EventSourceToken");
        self.function_url_auth_type = equals("lambda:FunctionUrlAuthType");
        self.invoked_via_function_url = via_url.map(|flag| flag == "true");
        self.id = statement.id().to_owned();
        self.statement_id = self.id.clone();
        self.statement_id_prefix = names::prefix_of(&self.id).unwrap_or_default().to_owned();
    }

    async fn statement(&self, cx: &Context) -> Result<Option<Statement>> {
        self.policy().statement(&self.statement_id, cx).await
    }

    fn policy(&self) -> FunctionPolicy<'_> {
        FunctionPolicy {
            function: &self.function_name,
            qualifier: self.qualifier.as_deref(),
        }
    }

    /// A qualifier means the same at the end of the function's name as in its own argument.
    fn split_qualifier(&mut self) {
        reference::split_qualifier(&mut self.function_name, &mut self.qualifier);
    }

    fn label(&self) -> String {
        format!(
            "statement {} in the policy of {}",
            self.statement_id,
            self.target()
        )
    }

    fn import_id(&self) -> String {
        format!("{}/{}", self.target(), self.statement_id)
    }

    fn target(&self) -> String {
        let function = FunctionRef::parse(&self.function_name);
        match self.qualifier.as_deref().or(function.qualifier) {
            Some(qualifier) => format!("{}:{qualifier}", function.name),
            None => function.name.to_owned(),
        }
    }
}
