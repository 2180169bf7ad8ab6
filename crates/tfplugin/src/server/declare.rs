//! The calls that ask what the provider offers, and its functions.

use std::collections::BTreeMap;

use super::{Answer, Function, Server, shielded};
use crate::diagnostic::Report;
use crate::proto;
use crate::schema::Type;
use crate::value::Value;

const CAPABILITIES: proto::ServerCapabilities = proto::ServerCapabilities {
    plan_destroy: true,
    get_provider_schema_optional: true,
    move_resource_state: true,
    generate_resource_config: false,
};

impl Server {
    pub(super) fn metadata(&self) -> proto::GetMetadataResponse {
        let catalog = &self.catalog;
        proto::GetMetadataResponse {
            server_capabilities: Some(CAPABILITIES),
            diagnostics: Vec::new(),
            data_sources: names(&catalog.data_sources),
            resources: names(&catalog.resources),
            functions: names(&catalog.functions),
            ephemeral_resources: names(&catalog.ephemerals),
            list_resources: names(&catalog.lists),
            actions: names(&catalog.actions),
        }
    }

    pub(super) async fn schemas(&self, (): (), _: &Report) -> Answer<proto::GetSchemaResponse> {
        let catalog = &self.catalog;
        Ok(proto::GetSchemaResponse {
            provider: Some(catalog.provider.schema().describe()),
            provider_meta: Some(catalog.provider.meta_schema().describe()),
            resource_schemas: each(&catalog.resources, |one| one.schema().describe()),
            data_source_schemas: each(&catalog.data_sources, |one| one.schema().describe()),
            ephemeral_resource_schemas: each(&catalog.ephemerals, |one| one.schema().describe()),
            list_resource_schemas: each(&catalog.lists, |one| one.schema().describe()),
            action_schemas: each(&catalog.actions, |one| proto::ActionSchema {
                schema: Some(one.schema().describe()),
            }),
            functions: each(&catalog.functions, Function::describe),
            server_capabilities: Some(CAPABILITIES),
            diagnostics: Vec::new(),
        })
    }

    pub(super) async fn identity_schemas(
        &self,
        (): (),
        _: &Report,
    ) -> Answer<proto::GetResourceIdentitySchemasResponse> {
        let schemas = self
            .catalog
            .resources
            .iter()
            .filter_map(|(name, resource)| {
                Some((
                    name.to_string(),
                    resource.identity_schema()?.describe_identity(),
                ))
            });
        Ok(proto::GetResourceIdentitySchemasResponse {
            identity_schemas: schemas.collect(),
            diagnostics: Vec::new(),
        })
    }

    pub(super) async fn functions(
        &self,
        (): (),
        _: &Report,
    ) -> Answer<proto::GetFunctionsResponse> {
        Ok(proto::GetFunctionsResponse {
            functions: each(&self.catalog.functions, Function::describe),
            diagnostics: Vec::new(),
        })
    }

    pub(super) async fn call_function(
        &self,
        request: proto::CallFunctionRequest,
    ) -> proto::CallFunctionResponse {
        let function = self.catalog.functions.get(request.name.as_str());
        let run = async {
            function
                .ok_or("there is no such function")?
                .run(&request.arguments)
        };
        let mut response = proto::CallFunctionResponse::default();
        match shielded(run)
            .await
            .unwrap_or_else(|panic| Err(panic.detail))
        {
            Ok(msgpack) => response.result.get_or_insert_default().msgpack = msgpack,
            Err(text) => response.error.get_or_insert_default().text = text,
        }
        response
    }
}

impl Function {
    fn run(&self, arguments: &[proto::DynamicValue]) -> Result<Vec<u8>, String> {
        let decode = |each: &proto::DynamicValue| Value::from_msgpack(&Type::String, &each.msgpack);
        let values: Result<Vec<_>, _> = arguments.iter().map(decode).collect();
        let values = values.map_err(|error| error.to_string())?;
        let texts: Vec<_> = values.iter().filter_map(Value::as_str).collect();
        if texts.len() != self.parameters.len() {
            return Err(format!("it takes {} strings", self.parameters.len()));
        }
        Ok((self.call)(&texts)?.to_msgpack(&(self.result)()))
    }

    fn describe(&self) -> proto::Function {
        let parameter = |(name, doc): &(&str, &str)| proto::FunctionParameter {
            name: name.to_string(),
            r#type: Type::String.describe(),
            description: doc.to_string(),
            ..Default::default()
        };
        proto::Function {
            parameters: self.parameters.iter().map(parameter).collect(),
            r#return: Some(proto::FunctionReturn {
                r#type: (self.result)().describe(),
            }),
            summary: self.doc.to_owned(),
            description: self.doc.to_owned(),
            ..Default::default()
        }
    }
}

fn names<T>(types: &BTreeMap<&str, T>) -> Vec<proto::NamedMetadata> {
    let names = types.keys().map(|name| name.to_string());
    names.map(|name| proto::NamedMetadata { name }).collect()
}

fn each<T, D>(types: &BTreeMap<&str, T>, describe: impl Fn(&T) -> D) -> BTreeMap<String, D> {
    let described = types.iter();
    described
        .map(|(name, one)| (name.to_string(), describe(one)))
        .collect()
}
