use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::*;
use crate::transport::only_reply;
use crate::{Body, Schema};

/// A provider block, and a data source that panics with its configuration in the message.
struct Broken(Schema);

impl ProviderType for Broken {
    fn schema(&self) -> &Schema {
        &self.0
    }
    fn meta_schema(&self) -> &Schema {
        &self.0
    }
    fn check(&self, _: &Value, _: &Report) {}
    fn configure<'a>(&'a self, _: Value, _: String, _: &'a Call) -> BoxFuture<'a, ()> {
        async {}.boxed()
    }
    fn stop(&self) {}
}

impl QueryType for Broken {
    fn schema(&self) -> &Schema {
        &self.0
    }
    fn check(&self, _: &Value, _: &Report) {}
    fn read<'a>(&'a self, config: Value, _: &'a Call) -> BoxFuture<'a, Value> {
        async move { panic!("cannot cope with {config:?}") }.boxed()
    }
}

async fn read(server: &Arc<Server>, type_name: &str) -> proto::Diagnostic {
    let request = proto::ReadDataSourceRequest {
        type_name: type_name.to_owned(),
        config: Some(proto::DynamicValue {
            json: br#"{"token": "hunter2"}"#.to_vec(),
            ..Default::default()
        }),
        ..Default::default()
    };
    let replies = Arc::clone(server).call("ReadDataSource", request.encode_to_vec().into());
    let response = proto::ReadDataSourceResponse::decode(only_reply(replies).await.unwrap());
    response.unwrap().diagnostics.remove(0)
}

#[tokio::test]
async fn a_panic_becomes_an_error_that_quotes_no_value_and_the_server_goes_on() {
    let token = crate::Attribute::of::<String>("token", "").optional();
    let broken = || Box::new(Broken(Schema::plain(Body::new("", [token.clone()]))));
    let server = Arc::new(Server::new(Catalog {
        provider: broken(),
        data_sources: [("broken", broken() as Box<dyn QueryType>)].into(),
        resources: Default::default(),
        ephemerals: Default::default(),
        lists: Default::default(),
        actions: Default::default(),
        functions: Default::default(),
    }));
    let error = read(&server, "broken").await;
    assert_eq!(error.summary, "The provider failed");
    assert!(error.detail.contains("panicked") && !error.detail.contains("hunter2"));
    assert_eq!(read(&server, "other").await.summary, "Unknown type");
}
