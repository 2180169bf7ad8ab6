//! CloudFront.

mod aliases;
pub mod anycast_ip_list;
pub mod api;
mod by_name;
pub mod certificates;
pub mod connection_group;
pub mod continuous_deployment;
pub mod distribution;
pub mod field_encryption;
pub mod function;
mod invalidation;
mod item_lists;
pub mod key_group;
mod listing;
mod log_delivery;
mod monitoring_subscription;
pub mod origin_access;
pub mod policy;
pub mod public_key;
pub mod realtime_log;
mod reply;
pub mod store;
pub mod tags;
mod tenant;
mod trial;
pub mod trust_store;
pub mod usage;
mod versioned;
pub mod vpc_origin;

use engine::registry::Registry;

use versioned::AsResource;

pub fn register(registry: &mut Registry) {
    registry.listable::<AsResource<distribution::Distribution>>();
    registry.data_source::<distribution::DistributionLookup>();
    registry.resource::<AsResource<distribution::MultiTenantDistribution>>();
    registry.resource::<AsResource<tenant::Tenant>>();
    registry.data_source::<tenant::TenantLookup>();
    registry.resource::<AsResource<connection_group::ConnectionGroup>>();
    registry.data_source::<connection_group::ConnectionGroupLookup>();
    registry.resource::<AsResource<continuous_deployment::DeploymentPolicy>>();
    registry.resource::<monitoring_subscription::MonitoringSubscription>();
    registry.action::<invalidation::CreateInvalidation>();
    registry.resource::<invalidation::Invalidation>();
    registry.resource::<AsResource<function::Function>>();
    registry.resource::<AsResource<function::ConnectionFunction>>();
    registry.resource::<AsResource<policy::CachePolicy>>();
    registry.resource::<AsResource<policy::OriginRequestPolicy>>();
    registry.resource::<AsResource<policy::ResponseHeadersPolicy>>();
    registry.resource::<AsResource<origin_access::OriginAccessControl>>();
    registry.resource::<AsResource<origin_access::OriginAccessIdentity>>();
    registry.resource::<AsResource<key_group::KeyGroup>>();
    registry.resource::<AsResource<public_key::PublicKey>>();
    registry.resource::<AsResource<field_encryption::EncryptionConfig>>();
    registry.resource::<AsResource<field_encryption::EncryptionProfile>>();
    registry.resource::<AsResource<realtime_log::RealtimeLog>>();
    registry.resource::<AsResource<vpc_origin::VpcOrigin>>();
    registry.resource::<AsResource<anycast_ip_list::AnycastIpList>>();
    registry.resource::<AsResource<trust_store::TrustStore>>();
    registry.resource::<store::Key>();
    registry.resource::<store::KeysExclusive>();
    registry.listable::<AsResource<store::KeyValueStore>>();
    registry.data_source::<function::FunctionLookup>();
    registry.data_source::<policy::CachePolicyLookup>();
    registry.data_source::<policy::OriginRequestPolicyLookup>();
    registry.data_source::<policy::ResponseHeadersPolicyLookup>();
    registry.data_source::<origin_access::ControlLookup>();
    registry.data_source::<origin_access::IdentityLookup>();
    registry.data_source::<origin_access::IdentitiesLookup>();
    registry.data_source::<by_name::KeyGroupLookup>();
    registry.data_source::<by_name::PublicKeyLookup>();
    registry.data_source::<by_name::StoreLookup>();
    registry.data_source::<realtime_log::RealtimeLogLookup>();
    registry.data_source::<log_delivery::LogDeliveryUser>();
}
