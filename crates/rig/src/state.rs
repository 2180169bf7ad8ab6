//! A stack's state, read from its file.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::Stack;

impl Stack {
    /// The attributes at an address such as `aws_lambda_alias.live`, `data.aws_region.here` or
    /// `aws_iam_role.many[0]`.
    #[track_caller]
    pub fn state(&self, address: &str) -> Value {
        match self.instances().remove(address) {
            Some(mut instance) => instance["attributes"].take(),
            None => panic!("state lacks {address}; it has {:?}", self.addresses()),
        }
    }

    /// A string attribute, by its whole address: `aws_cloudfront_distribution.site.domain_name`.
    #[track_caller]
    pub fn attribute(&self, reference: &str) -> String {
        let (address, name) = reference
            .rsplit_once('.')
            .expect("a reference ends in .attribute");
        text(reference, &self.state(address)[name])
    }

    /// A string output.
    #[track_caller]
    pub fn output(&self, name: &str) -> String {
        text(name, &self.state_file()["outputs"][name]["value"])
    }

    pub fn addresses(&self) -> Vec<String> {
        self.instances().into_keys().collect()
    }

    /// Each current instance by its address, with `attributes`, `status`, `identity` and `private`.
    pub fn instances(&self) -> BTreeMap<String, Value> {
        let state = self.state_file();
        let mut found = BTreeMap::new();
        for resource in state["resources"].as_array().into_iter().flatten() {
            let data = (resource["mode"] == "data").then_some("data");
            let parts = [
                resource["module"].as_str(),
                data,
                resource["type"].as_str(),
                resource["name"].as_str(),
            ];
            let address = parts.into_iter().flatten().collect::<Vec<_>>().join(".");
            let instances = resource["instances"].as_array().into_iter().flatten();
            for instance in instances.filter(|instance| instance["deposed"].is_null()) {
                let index = instance.get("index_key").map(|key| format!("[{key}]"));
                found.insert(
                    format!("{address}{}", index.unwrap_or_default()),
                    instance.clone(),
                );
            }
        }
        found
    }

    /// The whole state, or null before the first apply.
    pub fn state_file(&self) -> Value {
        match fs::read(self.folder().join("terraform.tfstate")) {
            Ok(bytes) if !bytes.is_empty() => {
                serde_json::from_slice(&bytes).expect("state is JSON")
            }
            _ => Value::Null,
        }
    }

    /// Changes the instance of a root resource in the state file, as an old release or a crash left it.
    #[track_caller]
    pub fn edit_state(&self, address: &str, edit: impl FnOnce(&mut Value)) {
        let (kind, name) = address.split_once('.').expect("an address is type.name");
        let mut state = self.state_file();
        let mut resources = state["resources"].as_array_mut().into_iter().flatten();
        match resources.find(|found| {
            found["mode"] == "managed" && found["type"] == kind && found["name"] == name
        }) {
            Some(resource) => edit(&mut resource["instances"][0]),
            None => panic!("state lacks {address}"),
        }
        self.write("terraform.tfstate", state.to_string());
    }
}

#[track_caller]
fn text(name: &str, value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => panic!("{name} is {other}, not a string"),
    }
}
