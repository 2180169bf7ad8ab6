//! The EC2 metadata service, the last resort for a region and for credentials.

use aws_config::imds::Client;
use aws_config::imds::client::EndpointMode;
use aws_config::provider_config::ProviderConfig;
use engine::prelude::*;

use super::block::ProviderBlock;
use super::profiles::Profiles;
use super::settings::variable;

/// `None` where the user has turned the service off. Making a client calls nothing.
pub fn client(
    block: &ProviderBlock,
    profiles: &Profiles,
    sdk: &ProviderConfig,
) -> Result<Option<Client>> {
    let is_true = |text: &String| text.eq_ignore_ascii_case("true") || text == "1";
    let switches = [
        block.skip_metadata_api_check.clone(),
        variable(&["AWS_EC2_METADATA_DISABLED"]),
    ];
    if switches.iter().flatten().any(is_true) {
        return Ok(None);
    }
    let setting = |given: &Option<String>, name: &str| {
        let of_environment = || variable(&[&format!("AWS_{}", name.to_uppercase())]);
        given
            .clone()
            .or_else(of_environment)
            .or_else(|| profiles.get(name))
    };
    let mut builder = Client::builder().configure(sdk);
    let name = "ec2_metadata_service_endpoint_mode";
    if let Some(mode) = setting(&block.ec2_metadata_service_endpoint_mode, name) {
        let mode = mode.parse::<EndpointMode>();
        builder = builder.endpoint_mode(mode.map_err(|_| invalid(name, "IPv4 or IPv6"))?);
    }
    let name = "ec2_metadata_service_endpoint";
    if let Some(url) = setting(&block.ec2_metadata_service_endpoint, name) {
        builder = builder.endpoint(url).map_err(|_| invalid(name, "a URL"))?;
    }
    Ok(Some(builder.build()))
}

fn invalid(name: &str, expected: &str) -> Error {
    let detail =
        format!("Set it to {expected}, in the provider block, the environment or the profile.");
    Error::new(format!("Invalid {name}"), detail)
}
