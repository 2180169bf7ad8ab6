//! A certificate, and how the API shows it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde_json::{Value, json};

use super::settings::{RECORD_LAG, UNSEEN};
use crate::api::Caller;
use crate::clock::Time;
use crate::protocol::{drop_nulls, merge};
use crate::services::World;
use crate::tags::Tags;

const MAILBOXES: [&str; 5] = [
    "admin",
    "administrator",
    "hostmaster",
    "postmaster",
    "webmaster",
];

#[derive(Clone, Default)]
pub struct Certificate {
    pub(super) arn: String,
    pub(super) source: Source,
    pub(super) status: Status,
    pub(super) failure: Option<&'static str>,
    /// The domain name comes first.
    pub(super) names: Vec<Name>,
    /// As a request spells it.
    pub(super) key_algorithm: String,
    pub(super) is_logged: bool,
    pub(super) is_exportable: bool,
    pub(super) token: String,
    pub(super) created: Time,
    pub(super) issued: Option<Issued>,
    pub(super) renewal: Option<Renewal>,
    /// The ARN of each, and when it let go, if it has.
    pub(super) users: BTreeMap<String, Option<Time>>,
    pub(super) tags: Tags,
}

#[derive(Clone, Default, PartialEq)]
pub enum Source {
    #[default]
    Email,
    Dns,
    /// With the authority's ARN.
    Private(String),
    Imported {
        subject: String,
        issuer: String,
        is_self_signed: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    #[default]
    PendingValidation,
    Issued,
    Expired,
    ValidationTimedOut,
    Failed,
}

#[derive(Clone, Default)]
pub struct Name {
    pub name: String,
    /// Whose mailboxes are asked.
    pub validation_domain: String,
    /// The name and the value of its CNAME.
    pub record: Option<(String, String)>,
    /// Since when that has resolved.
    pub resolving: Option<Time>,
    pub validated: Option<Time>,
}

#[derive(Clone)]
pub struct Issued {
    pub at: Time,
    pub not_before: Time,
    pub not_after: Time,
    pub serial: Vec<u8>,
    /// The certificate and its chain. Signing waits until someone asks.
    pub pem: Arc<OnceLock<(String, Option<String>)>>,
}

#[derive(Clone, Copy)]
pub enum Renewal {
    Asked(Time),
    Done(Time),
}

impl Certificate {
    pub fn is_issued(&self) -> bool {
        self.status == Status::Issued
    }

    /// The simulator has no list of authorities, so any imported certificate that another signed counts.
    pub fn is_trusted(&self) -> bool {
        match self.source {
            Source::Email | Source::Dns => true,
            Source::Private(_) => false,
            Source::Imported { is_self_signed, .. } => !is_self_signed,
        }
    }

    /// A wildcard stands for one label.
    pub fn covers(&self, host: &str) -> bool {
        let wildcard = host.split_once('.').map(|(_, rest)| format!("*.{rest}"));
        (self.names.iter()).any(|it| it.name == host || Some(&it.name) == wildcard.as_ref())
    }

    pub fn key_algorithm(&self) -> &str {
        &self.key_algorithm
    }

    pub fn is_in(&self, caller: &Caller) -> bool {
        self.arn.starts_with(&caller.arn("acm", ""))
    }

    pub(super) fn is_visible(&self, world: &World) -> bool {
        world.now >= self.created.after(world.settings.number(&UNSEEN))
    }

    pub(super) fn is_renewable(&self) -> bool {
        !self.is_imported() && self.issued.is_some() && !self.users.is_empty()
    }

    pub(super) fn is_imported(&self) -> bool {
        matches!(self.source, Source::Imported { .. })
    }

    pub(super) fn domain_name(&self) -> Option<&str> {
        self.names.first().map(|it| it.name.as_str())
    }

    pub(super) fn detail(&self, world: &World) -> Value {
        let lag = world.settings.number(&RECORD_LAG);
        let has_shown = |place: usize| world.now >= self.created.after(lag * (place + 1) as f64);
        let validations = self.names.iter().enumerate();
        let mut validations: Vec<_> = validations
            .map(|(place, name)| self.validation(name, has_shown(place)))
            .collect();
        // AWS keeps no order.
        validations.rotate_left(usize::from(self.names.len() > 1));
        let (subject, issuer) = match &self.source {
            Source::Imported {
                subject, issuer, ..
            } => (subject.clone(), issuer.as_str()),
            _ => (
                format!("CN={}", self.domain_name().unwrap_or_default()),
                "Amazon",
            ),
        };
        let serial = self.issued.as_ref().map(|issued| {
            Vec::from_iter(issued.serial.iter().map(|byte| format!("{byte:02x}"))).join(":")
        });
        let renewal = self.renewal.map(|renewal| {
            let (status, at) = match renewal {
                Renewal::Asked(at) => ("PENDING_AUTO_RENEWAL", at),
                Renewal::Done(at) => ("SUCCESS", at),
            };
            json!({"RenewalStatus": status, "UpdatedAt": at, "DomainValidationOptions": validations})
        });
        let named = |names: Value| {
            let names = names.as_array().into_iter().flatten();
            Value::from_iter(names.map(|name| json!({"Name": name})))
        };
        let mut detail = self.facts();
        let own = json!({
            "SubjectAlternativeNames": self.all_names(),
            "DomainValidationOptions": (!validations.is_empty()).then_some(&validations),
            "Subject": subject,
            "Issuer": issuer,
            "Serial": serial,
            "SignatureAlgorithm": if self.key_algorithm.starts_with("EC") { "SHA256WITHECDSA" } else { "SHA256WITHRSA" },
            "InUseBy": Vec::from_iter(self.users.keys()),
            "FailureReason": self.failure,
            "RenewalSummary": renewal,
            "CertificateAuthorityArn": self.authority(),
            "Options": self.options(),
            "KeyUsages": named(detail["KeyUsages"].take()),
            "ExtendedKeyUsages": named(detail["ExtendedKeyUsages"].take()),
        });
        merge(&mut detail, own);
        drop_nulls(&mut detail);
        detail
    }

    pub(super) fn summary(&self) -> Value {
        let mut summary = self.facts();
        let own = json!({
            "SubjectAlternativeNameSummaries": self.all_names(),
            "HasAdditionalSubjectAlternativeNames": false,
            "InUse": !self.users.is_empty(),
            "Exported": false,
            "ExportOption": switch(self.is_exportable),
        });
        merge(&mut summary, own);
        summary
    }

    /// What clients chose, and its status.
    pub(super) fn dump(&self) -> Value {
        let imported = self.issued.as_ref().filter(|_| self.is_imported());
        let mut names = Vec::from_iter(self.names.iter().map(|it| &it.name));
        names.sort();
        let mailed = (self.names.iter())
            .filter(|it| self.source == Source::Email && it.validation_domain != it.name)
            .map(|it| (&it.name, &it.validation_domain));
        json!({
            "DomainName": self.domain_name(),
            "SubjectAlternativeNames": names,
            "Type": self.type_name(),
            "Status": self.status,
            "ValidationMethod": self.method(),
            "ValidationDomains": BTreeMap::from_iter(mailed),
            "KeyAlgorithm": self.key_algorithm,
            "CertificateAuthorityArn": self.authority(),
            "Options": self.options(),
            "Imported": imported.and_then(|it| it.pem.get()),
            "Tags": self.tags.if_any(),
        })
    }

    /// What a summary and a detail share.
    fn facts(&self) -> Value {
        let issued = self.issued.as_ref();
        let at = issued.map(|it| it.at);
        let if_issued = |names: &'static [&'static str]| issued.map_or(&[][..], |_| names);
        json!({
            "CertificateArn": self.arn,
            "DomainName": self.domain_name(),
            "Status": self.status,
            "Type": self.type_name(),
            "KeyAlgorithm": self.key_algorithm.replace('_', "-"),
            "KeyUsages": if_issued(&["DIGITAL_SIGNATURE", "KEY_ENCIPHERMENT"]),
            "ExtendedKeyUsages": if_issued(&["TLS_WEB_SERVER_AUTHENTICATION"]),
            "RenewalEligibility": if self.is_renewable() { "ELIGIBLE" } else { "INELIGIBLE" },
            "CreatedAt": self.created,
            "IssuedAt": at.filter(|_| !self.is_imported()),
            "ImportedAt": at.filter(|_| self.is_imported()),
            "NotBefore": issued.map(|it| it.not_before),
            "NotAfter": issued.map(|it| it.not_after),
        })
    }

    fn validation(&self, name: &Name, has_shown: bool) -> Value {
        let Some(method) = self.method() else {
            return json!({"DomainName": name.name});
        };
        let domain = name.validation_domain.trim_start_matches("*.");
        let emails = (has_shown && self.source == Source::Email)
            .then(|| MAILBOXES.map(|mailbox| format!("{mailbox}@{domain}")));
        let record = (name.record.as_ref().filter(|_| has_shown))
            .map(|(name, value)| json!({"Name": name, "Type": "CNAME", "Value": value}));
        json!({
            "DomainName": name.name,
            "ValidationDomain": name.validation_domain,
            "ValidationMethod": method,
            "ValidationStatus": match (name.validated, self.status) {
                (Some(_), _) => "SUCCESS",
                (None, Status::PendingValidation) => "PENDING_VALIDATION",
                (None, _) => "FAILED",
            },
            "ValidationEmails": emails,
            "ResourceRecord": record,
        })
    }

    fn all_names(&self) -> Option<Vec<&String>> {
        (!self.names.is_empty()).then(|| self.names.iter().map(|it| &it.name).collect())
    }

    fn options(&self) -> Value {
        json!({
            "CertificateTransparencyLoggingPreference": switch(self.is_logged),
            "Export": switch(self.is_exportable),
        })
    }

    fn type_name(&self) -> &'static str {
        match self.source {
            Source::Email | Source::Dns => "AMAZON_ISSUED",
            Source::Private(_) => "PRIVATE",
            Source::Imported { .. } => "IMPORTED",
        }
    }

    fn method(&self) -> Option<&'static str> {
        match self.source {
            Source::Email => Some("EMAIL"),
            Source::Dns => Some("DNS"),
            _ => None,
        }
    }

    fn authority(&self) -> Option<&str> {
        match &self.source {
            Source::Private(arn) => Some(arn),
            _ => None,
        }
    }
}

fn switch(is_on: bool) -> &'static str {
    if is_on { "ENABLED" } else { "DISABLED" }
}
