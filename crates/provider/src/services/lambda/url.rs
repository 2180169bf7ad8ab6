//! `aws_lambda_function_url`, and its data source.

use std::time::Duration;

use aws_sdk_lambda::operation::create_function_url_config::CreateFunctionUrlConfigOutput;
use aws_sdk_lambda::operation::get_function_url_config::GetFunctionUrlConfigOutput;
use aws_sdk_lambda::types as aws;

use super::policy::{self, FunctionPolicy, Statement};
use super::reference::{self, FunctionRef, LATEST};
use crate::services::cloudfront::usage;
use crate::services::prelude::*;

/// The two statements that a public URL needs, by the ids that AWS's console gives them.
const REACH_GRANT: &str = "FunctionURLAllowPublicAccess";
const INVOKE_GRANT: &str = "FunctionURLAllowInvokeAction";
const GRANTS: [&str; 2] = [REACH_GRANT, INVOKE_GRANT];
/// A grant waits minutes for a function that is missing, which the create reports at once.
const FIRST_TRY: Duration = Duration::from_secs(10);

/// An HTTPS address for a function or an alias.
///
/// Import it as `function` or `function/alias`.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[tf(canonical = Url::respell)]
#[wire(create = aws_sdk_lambda::CreateFunctionUrlConfig)]
#[wire(update = aws_sdk_lambda::UpdateFunctionUrlConfig)]
#[wire(read = aws_sdk_lambda::GetFunctionUrlConfig)]
pub struct Url {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    #[wire(skip)]
    function_name: String,
    /// The alias that the URL leads to. Without one it leads to `$LATEST`.
    #[tf(optional, replace, check = parses(reference::check_qualifier))]
    #[wire(skip)]
    qualifier: Option<String>,
    /// Who may call it. `NONE` adds the two statements that let anyone in, and they go when it does.
    #[tf(required, check = known(aws::FunctionUrlAuthType::values()))]
    #[wire(name = auth_type)]
    authorization_type: String,
    /// Whether a response is sent whole or as a stream.
    #[tf(optional, default = "BUFFERED", check = known(aws::InvokeMode::values()))]
    invoke_mode: String,
    /// What browsers may do from other origins.
    #[tf(block, void_if = Cors::is_empty)]
    #[wire(cleared = aws::Cors::builder().build())]
    cors: Option<Cors>,
    /// The ARN of the function or alias.
    #[tf(computed)]
    function_arn: String,
    /// The address.
    #[tf(computed)]
    function_url: String,
    /// The first label of the address's host.
    #[tf(computed)]
    #[wire(skip)]
    url_id: String,
    /// The function, then a slash and the alias if there is one.
    #[tf(optional, computed, resume)]
    id: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::Cors)]
pub struct Cors {
    /// Whether requests may carry cookies and other credentials.
    #[tf(optional)]
    allow_credentials: bool,
    /// The headers that requests may carry.
    #[tf(optional, spelling = str::to_lowercase)]
    allow_headers: Option<BTreeSet<String>>,
    /// The methods that requests may use.
    #[tf(optional)]
    allow_methods: Option<BTreeSet<String>>,
    /// The origins that may send requests.
    #[tf(optional)]
    allow_origins: Option<BTreeSet<String>>,
    /// The response headers that scripts may read.
    #[tf(optional, spelling = str::to_lowercase)]
    expose_headers: Option<BTreeSet<String>>,
    /// For how many seconds a browser may keep the answer to a preflight request.
    #[tf(optional, check = range(0..=86_400))]
    max_age: Option<i32>,
}

/// Looks up the URL of a function or an alias.
#[derive(Block, Default)]
pub struct UrlLookup {
    /// The function's name, partial ARN or ARN.
    #[tf(required, check = parses(reference::check))]
    function_name: String,
    /// The alias.
    #[tf(optional, zeroed)]
    qualifier: Option<String>,
    #[tf(flatten, computed, except(function_name, qualifier, cors, id))]
    url: Url,
    /// What browsers may do from other origins.
    #[tf(computed)]
    cors: Option<CorsLists>,
    /// When the URL was made.
    #[tf(computed)]
    creation_time: String,
    /// When it was last changed.
    #[tf(computed)]
    last_modified_time: String,
    /// The function, then a slash and the alias if there is one.
    #[tf(optional, computed)]
    id: String,
}

/// [`Cors`], with lists for its sets.
#[derive(Block, Wire, Default)]
#[wire(aws::Cors)]
pub struct CorsLists {
    /// Whether requests may carry cookies and other credentials.
    #[tf(computed)]
    allow_credentials: bool,
    /// The headers that requests may carry.
    #[tf(computed)]
    allow_headers: Vec<String>,
    /// The methods that requests may use.
    #[tf(computed)]
    allow_methods: Vec<String>,
    /// The origins that may send requests.
    #[tf(computed)]
    allow_origins: Vec<String>,
    /// The response headers that scripts may read.
    #[tf(computed)]
    expose_headers: Vec<String>,
    /// For how many seconds a browser may keep the answer to a preflight request.
    #[tf(computed)]
    max_age: i32,
}

impl Resource for Url {
    const SPEC: Spec = Spec::legacy("aws_lambda_function_url")
        .regional()
        .addressed_by(reference::ADDRESS)
        .timeouts(&[Phase::Create]);

    async fn plan_delete(&self, cx: &Context) -> Result {
        for distribution in usage::users_at_risk(self.host(), cx).await {
            cx.warn(
                format!(
                    "The URL of {} is an origin of the distribution {distribution}",
                    self.id
                ),
                self.gapless_way(&distribution, cx),
            );
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = (self.fill(cx.lambda().create_function_url_config())?)
            .function_name(self.function())
            .set_qualifier(self.alias());
        let was_free = self.get(cx).await.found()?.is_none();
        let recover = || async {
            let made = self.get(cx).await?;
            let reply = CreateFunctionUrlConfigOutput::builder()
                .function_url(made.function_url)
                .function_arn(made.function_arn)
                .auth_type(made.auth_type)
                .creation_time(made.creation_time);
            Ok(Some(reply.build()?).filter(|_| was_free))
        };
        // The grants come first, so that a URL is whole even if this run ends with its create.
        let grants_first = self.is_public() && was_free;
        let is_granted = grants_first && self.grant(&cx.within(FIRST_TRY)).await.is_ok();
        let writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        let created = cx.create(|| request.clone().send(), recover).await;
        drop(writing);
        if let Err(error) = created {
            if error.says("ResourceConflictException", "FunctionUrlConfig exists") {
                return Err(Error::taken(
                    "a URL for this function or alias",
                    self.import_id(),
                ));
            } else if is_granted && !error.failure().is_some_and(|it| it.may_have_taken_effect()) {
                self.revoke(cx).await.ok();
            }
            return Err(error);
        }
        cx.commit();
        if self.is_public() && !is_granted {
            self.grant(cx).await?;
        }
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let before = self.authorization_type.clone();
        self.take_in(&self.get(cx).await?);
        // An update may have been killed before the grants followed.
        if !before.is_empty() && before != self.authorization_type {
            let statements = cx
                .optional(self.policy().statements(cx))
                .await
                .permitted()?;
            let has = |all: &[Statement], id| all.iter().any(|each| each.id() == id);
            let are_right =
                |all: &[Statement]| GRANTS.iter().all(|id| has(all, *id) == self.is_public());
            if !statements.is_some_and(|all| are_right(&all)) {
                cx.needs_apply();
            }
        }
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        let request = cx.lambda().update_function_url_config();
        let request = request
            .function_name(self.function())
            .set_qualifier(self.alias());
        let request = self.patch(request, Self::UPDATED)?;
        let writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        cx.call(|| request.clone().send()).await?;
        drop(writing);
        cx.commit();
        match self.is_public() {
            is_public if is_public == prior.is_public() && !cx.is_resuming() => {}
            true => self.grant(cx).await?,
            false => self.revoke(cx).await?,
        }
        Ok(Written::Sent)
    }

    async fn delete(&self, cx: &Context) -> Result {
        // The grants go first: once the URL is gone, nothing in state would lead to them.
        if self.is_public() || cx.is_resuming() {
            cx.needs_apply();
            self.revoke(cx).await?;
        }
        let request = cx.lambda().delete_function_url_config();
        let request = request
            .function_name(self.function())
            .set_qualifier(self.alias());
        let _writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        cx.call(|| request.clone().send()).await.map(drop)
    }

    fn import(id: &str) -> Result<Self> {
        let (function, alias) = id
            .split_once('/')
            .map_or((id, None), |(function, alias)| (function, Some(alias)));
        if reference::check(function).is_err() || alias == Some("") {
            return Err(Error::bad_import_id(id, "function or function/alias"));
        }
        Ok(Self {
            function_name: function.to_owned(),
            qualifier: alias.map(str::to_owned),
            ..Self::default()
        })
    }
}

impl DataSource for UrlLookup {
    const SPEC: Spec = Spec::legacy("aws_lambda_function_url").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let reply = self.url.get(cx).await?;
        self.url.take_in(&reply);
        self.id = self.url.id.clone();
        self.cors = FromAws::from_aws(reply.cors());
        self.creation_time = reply.creation_time;
        self.last_modified_time = reply.last_modified_time;
        Ok(())
    }
}

impl Url {
    async fn get(&self, cx: &Context) -> Result<GetFunctionUrlConfigOutput> {
        let request = cx.lambda().get_function_url_config();
        let request = request
            .function_name(self.function())
            .set_qualifier(self.alias());
        cx.call(|| request.clone().send()).await
    }

    fn take_in(&mut self, reply: &GetFunctionUrlConfigOutput) {
        self.absorb(reply);
        if reply.invoke_mode.is_none() {
            self.invoke_mode = aws::InvokeMode::Buffered.to_string();
        }
        self.url_id = self.host().split('.').next().unwrap_or_default().to_owned();
        self.id = self.import_id();
    }

    /// Core orders the steps of a replacement, so only the configuration can close the gap.
    fn gapless_way(&self, distribution: &str, cx: &Context) -> String {
        let mut steps = vec![
            "Add `lifecycle { create_before_destroy = true }` to the URL and to each aws_lambda_permission of its \
             function."
                .to_owned(),
        ];
        if !self.is_public() {
            let account = cx.session.account.as_deref().unwrap_or("ACCOUNT");
            let partition = engine::arn::partition(cx.region());
            steps.push(format!(
                "In CloudFront's permissions, write source_arn = \
                 \"arn:{partition}:cloudfront::{account}:distribution/{distribution}\" as text. One that refers to \
                 the distribution is made only after viewers reach the new URL, and they get 403s meanwhile."
            ));
        }
        steps.push(
            "Name those permissions in the distribution's `depends_on`, and leave its wait_for_deployment on.".to_owned(),
        );
        format!(
            "AWS deletes a URL and its permissions even while they are in use, and Terraform does so before it \
             updates the distribution, so viewers get errors until that has deployed. To avoid that, unless you \
             have already:\n\n- {}\n\nIf the distribution is in another stack, add the new function and URL beside \
             the old ones, and remove those once it has moved.",
            steps.join("\n- ")
        )
    }

    async fn grant(&self, cx: &Context) -> Result {
        let anyone = cx.lambda().add_permission().principal("*");
        let anyone = anyone
            .function_name(self.function())
            .set_qualifier(self.alias());
        let reach = anyone
            .clone()
            .statement_id(REACH_GRANT)
            .action("lambda:InvokeFunctionUrl");
        let invoke = anyone
            .statement_id(INVOKE_GRANT)
            .action("lambda:InvokeFunction");
        let _writing = FunctionRef::parse(&self.function_name).lock(cx).await?;
        for request in [
            reach.function_url_auth_type(aws::FunctionUrlAuthType::None),
            invoke.invoked_via_function_url(true),
        ] {
            policy::add_unless_there(&request, cx).await?;
        }
        Ok(())
    }

    async fn revoke(&self, cx: &Context) -> Result {
        for id in GRANTS {
            match self.policy().remove(id, cx).await.found() {
                // Credentials that never needed this right before must still be able to destroy.
                Err(error) if error.is_denied() => {
                    cx.warn(
                        format!("The public grants stay in the policy of {}", self.import_id()),
                        format!("Remove {REACH_GRANT} and {INVOKE_GRANT} with `aws lambda remove-permission`. {error}"),
                    );
                    break;
                }
                outcome => drop(outcome?),
            }
        }
        Ok(())
    }

    fn policy(&self) -> FunctionPolicy<'_> {
        let suffix = FunctionRef::parse(&self.function_name).qualifier;
        let qualifier = self.qualifier.as_deref().or(suffix);
        FunctionPolicy {
            function: self.function(),
            qualifier: qualifier.filter(|given| *given != LATEST),
        }
    }

    /// AWS refuses `$LATEST` here, though that is where a URL with no alias leads.
    fn function(&self) -> &str {
        let function = FunctionRef::parse(&self.function_name);
        match function.qualifier {
            Some(LATEST) => function.unqualified,
            _ => &self.function_name,
        }
    }

    fn alias(&self) -> Option<String> {
        self.policy().qualifier.map(str::to_owned)
    }

    fn respell(&mut self) {
        reference::split_unless_latest(&mut self.function_name, &mut self.qualifier);
    }

    fn is_public(&self) -> bool {
        self.authorization_type == aws::FunctionUrlAuthType::None.as_str()
    }

    fn host(&self) -> &str {
        self.function_url.split('/').nth(2).unwrap_or_default()
    }

    fn import_id(&self) -> String {
        match &self.qualifier {
            Some(alias) => format!("{}/{alias}", self.function_name),
            None => self.function_name.clone(),
        }
    }
}

impl Cors {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
