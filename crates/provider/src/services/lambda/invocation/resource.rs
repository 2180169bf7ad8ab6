//! The resource `aws_lambda_invocation`.

use engine::spelling;
use serde_json::{Value as Json, json};

use crate::services::lambda::reference;
use crate::services::prelude::*;

const ONCE: &str = "CREATE_ONLY";
const ALWAYS: &str = "CRUD";

/// Invokes a function during an apply, and keeps its result. If the function fails, so does the apply.
///
/// Import it as `function,qualifier,hash`. AWS keeps no input, so the next apply invokes it again.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Invocation {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    function_name: String,
    /// The version or alias to invoke.
    #[tf(optional, replace, default = "$LATEST")]
    qualifier: String,
    /// The event, in JSON.
    #[tf(required, secret, spelling = spelling::text_file, check = parses(spelling::check_json))]
    input: String,
    /// Values whose change invokes the function again.
    #[tf(optional, nullable, replace)]
    triggers: BTreeMap<String, String>,
    /// With `CRUD` the function is also invoked on update and destroy, and is told which it is.
    #[tf(optional, default = ONCE, check = one_of(&[ONCE, ALWAYS]))]
    lifecycle_scope: String,
    /// With `CRUD`, the key of the event under which `action` and `prev_input` are added.
    #[tf(optional, default = "tf")]
    terraform_key: String,
    /// The tenant, for a function that isolates tenants.
    #[tf(optional, nullable)]
    tenant_id: Option<String>,
    /// What the function returned.
    #[tf(computed, volatile)]
    result: String,
    /// The function, the qualifier and the event's MD5, joined by commas.
    #[tf(optional, computed, volatile)]
    id: String,
}

impl Resource for Invocation {
    const SPEC: Spec = Spec::legacy("aws_lambda_invocation")
        .version(1)
        .regional()
        .addressed_by(reference::ADDRESS);

    fn check(config: &View<Self>, report: &Report) {
        let input = config.get(Self::INPUT);
        let is_always = config
            .get(Self::LIFECYCLE_SCOPE)
            .known()
            .is_some_and(|scope| scope == ALWAYS);
        if is_always
            && input
                .known()
                .is_some_and(|input| !parse(&input).is_object())
        {
            let detail = "With lifecycle_scope = \"CRUD\", input must be a JSON object, so that the action can be added to it.";
            report.add(input.error("Invalid input", detail));
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, _cx: &Context) -> Result {
        if plan
            .known(Self::LIFECYCLE_SCOPE)
            .is_some_and(|scope| scope == ONCE)
        {
            plan.replace(Self::INPUT);
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.invoke("create", None, cx).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, _cx: &Context) -> Result {
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        // A change that failed has been taken back, and so there is nothing to tell the function.
        if self == prior {
            return Ok(Written::Sent);
        }
        self.invoke("update", Some(&prior.input), cx).await?;
        Ok(Written::Sent)
    }

    async fn delete(&self, cx: &Context) -> Result {
        match self.lifecycle_scope.as_str() {
            ALWAYS => self.clone().invoke("delete", Some(&self.input), cx).await,
            _ => Ok(()),
        }
    }

    fn import(id: &str) -> Result<Self> {
        match Vec::from_iter(id.split(','))[..] {
            [function, qualifier, _] if reference::check(function).is_ok() => Ok(Self {
                function_name: function.to_owned(),
                qualifier: qualifier.to_owned(),
                id: id.to_owned(),
                ..Self::default()
            }),
            _ => Err(Error::bad_import_id(id, "function,qualifier,hash")),
        }
    }

    fn upgrade(version: i64, state: &mut Json) {
        let part = |name: &str| state[name].as_str().unwrap_or_default();
        // Older ids were joined by underscores.
        if let (0, Some((_, digest))) = (version, part("id").rsplit_once('_')) {
            state["id"] = [part("function_name"), part("qualifier"), digest]
                .join(",")
                .into();
        }
    }
}

impl Invocation {
    async fn invoke(&mut self, action: &str, earlier: Option<&str>, cx: &Context) -> Result {
        let payload = match parse(&self.input) {
            Json::Object(mut event) if self.lifecycle_scope == ALWAYS => {
                let lifecycle = json!({"action": action, "prev_input": earlier.map(parse)});
                event.insert(self.terraform_key.clone(), lifecycle);
                let mut event = Json::Object(event);
                event.sort_all_objects();
                event.to_string()
            }
            _ => self.input.clone(),
        };
        let request = super::request(&self.function_name, Some(&self.qualifier), &payload, cx);
        let reply = super::succeed(&request.set_tenant_id(self.tenant_id.clone()), cx).await?;
        self.result = super::result(&reply);
        self.id = format!(
            "{},{},{}",
            self.function_name,
            self.qualifier,
            super::digest(&payload)
        );
        Ok(())
    }
}

fn parse(input: &str) -> Json {
    serde_json::from_str(spelling::without_bom(input)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_id_is_rejoined_though_its_parts_hold_underscores() {
        let mut state = json!({"id": "a_b_c_d_0f", "function_name": "a_b", "qualifier": "c_d"});
        Invocation::upgrade(0, &mut state);
        assert_eq!(state["id"], "a_b,c_d,0f");
    }
}
