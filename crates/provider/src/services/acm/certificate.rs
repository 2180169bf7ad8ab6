//! `aws_acm_certificate`.

use aws_sdk_acm::operation::request_certificate::builders::RequestCertificateFluentBuilder;
use aws_sdk_acm::types as aws;
use engine::arn;
use tfplugin::{Field, Value};

use super::request::Request;
use super::upload::Upload;
use super::{deferral, issuance, pem, remote, renewal};
use crate::services::prelude::*;

/// The `validation_method` of an imported or a private certificate.
const NO_METHOD: &str = "NONE";
/// Why the last refresh found that only a new request can give an issued certificate.
const HOPELESS: Note<String> = Note::new("hopeless");

/// A TLS certificate, which ACM issues or you import. `aws_acm_certificate_validation` waits until it is issued.
/// While a distribution uses it, its delete is deferred.
#[derive(Block, Default)]
pub struct Certificate {
    /// The name to request a certificate for. It may begin with `*.`.
    #[tf(optional, computed, replace, spelling = str::to_lowercase, check = parses(check_name))]
    #[tf(conflicts(private_key, certificate_body, certificate_chain))]
    domain_name: String,
    /// Its other names. State has `domain_name` among them.
    #[tf(optional, computed, replace, reset, spelling = str::to_lowercase, check = parses(check_name))]
    #[tf(conflicts(private_key))]
    subject_alternative_names: BTreeSet<String>,
    /// How you prove that the names are yours. It is `NONE` for an imported or a private certificate.
    #[tf(optional, computed, replace, check = known(&["DNS", "EMAIL", "HTTP", NO_METHOD]))]
    validation_method: String,
    /// Where validation emails go. It is not read back.
    #[tf(block, set, replace, conflicts(private_key))]
    validation_option: Vec<Mailing>,
    /// The type and size of its key. ACM's default is `RSA_2048`.
    #[tf(optional, computed, replace, check = known(aws::KeyAlgorithm::values()), conflicts(private_key))]
    key_algorithm: String,
    /// The options of a requested certificate.
    #[tf(block, computed, conflicts(private_key))]
    options: Option<Options>,
    /// The private authority that is to issue it.
    #[tf(optional, replace, check = parses(arn::check), conflicts(private_key))]
    certificate_authority_arn: String,
    /// How long before it expires an apply renews a private certificate, such as `P90D` or `2160h`.
    #[tf(optional, local, zeroed, check = parses(renewal::check_duration), conflicts(private_key))]
    early_renewal_duration: String,
    /// The certificate to import, as PEM. Its chain may follow it. A change keeps the ARN.
    #[tf(optional, nullable, secret, spelling = pem::certificates_spelling, requires(private_key))]
    pub(super) certificate_body: String,
    /// The authorities above it, as PEM.
    #[tf(optional, nullable, secret, spelling = pem::certificates_spelling, requires(private_key))]
    pub(super) certificate_chain: String,
    /// Its key, as PEM and not encrypted. State holds it.
    #[tf(optional, nullable, sensitive, spelling = pem::key_spelling, requires(certificate_body))]
    pub(super) private_key: String,
    /// The tags, with the provider's `default_tags`.
    #[tf(optional, computed, label)]
    tags_all: Tags,
    /// Its ARN.
    #[tf(optional, computed)]
    id: String,
    /// Its ARN.
    #[tf(computed)]
    pub(super) arn: String,
    /// The DNS record that proves each name. A plan knows the names, so `for_each` can go by them.
    #[tf(computed, set)]
    domain_validation_options: Vec<Proof>,
    /// The addresses that validation emails went to.
    #[tf(computed, unordered)]
    validation_emails: Vec<String>,
    /// `AMAZON_ISSUED`, `PRIVATE` or `IMPORTED`.
    #[tf(computed)]
    r#type: String,
    /// Such as `PENDING_VALIDATION` or `ISSUED`.
    #[tf(computed, volatile)]
    status: String,
    /// When it becomes valid.
    #[tf(computed, volatile)]
    not_before: String,
    /// When it expires.
    #[tf(computed, volatile)]
    not_after: String,
    /// Whether ACM can renew it: `ELIGIBLE` or `INELIGIBLE`.
    #[tf(computed, volatile)]
    renewal_eligibility: String,
    /// Its latest renewal.
    #[tf(computed, volatile)]
    renewal_summary: Vec<Renewal>,
    /// Whether `early_renewal_duration` has the next apply renew it.
    #[tf(computed, volatile)]
    pending_renewal: bool,
}

#[derive(Block, Default)]
pub struct Mailing {
    /// One of the certificate's names.
    #[tf(required, spelling = str::to_lowercase)]
    domain_name: String,
    /// The domain whose mailboxes are asked: that name, or one above it.
    #[tf(required, spelling = str::to_lowercase)]
    validation_domain: String,
}

#[derive(Block, Default)]
pub struct Options {
    /// Whether it goes in public logs. AWS has ended the opt-out.
    #[tf(optional, default = "ENABLED", check = known(&["ENABLED", "DISABLED"]))]
    certificate_transparency_logging_preference: String,
    /// Whether its key can be exported, which costs extra.
    #[tf(optional, computed, replace, check = known(aws::CertificateExport::values()))]
    export: String,
}

#[derive(Block, Default)]
pub struct Proof {
    /// The name that it proves.
    #[tf(computed)]
    domain_name: String,
    /// The record's name. A wildcard has that of its apex.
    #[tf(computed)]
    resource_record_name: String,
    /// The record's type.
    #[tf(computed)]
    resource_record_type: String,
    /// The record's value.
    #[tf(computed)]
    resource_record_value: String,
}

#[derive(Block, Default)]
pub struct Renewal {
    /// Such as `SUCCESS`.
    #[tf(computed)]
    renewal_status: String,
    /// Why it failed.
    #[tf(computed)]
    renewal_status_reason: String,
    /// When that last changed.
    #[tf(computed)]
    updated_at: String,
}

impl Resource for Certificate {
    const SPEC: Spec = Spec::legacy("aws_acm_certificate")
        .regional()
        .identity(&["arn"]);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    fn check(config: &View<Self>, report: &Report) {
        let (name, key) = (config.get(Self::DOMAIN_NAME), config.get(Self::PRIVATE_KEY));
        if name.is_unset() && key.is_unset() {
            let detail = "Set domain_name to request a certificate, or private_key and certificate_body to import one.";
            report.add(name.error("Missing argument", detail));
        }
        let method = config.get(Self::VALIDATION_METHOD);
        let is_unvalidated = key.is_set() || config.get(Self::CERTIFICATE_AUTHORITY_ARN).is_set();
        if is_unvalidated && method.is_set() && method.partial() != NO_METHOD {
            let detail =
                "An imported or a private certificate is not validated. Remove validation_method.";
            report.add(method.error("Conflicting arguments", detail));
        }
        let others = config.get(Self::SUBJECT_ALTERNATIVE_NAMES);
        if others.known().is_some_and(|names| names.contains("")) {
            let detail = "One of the names is empty. Remove it, as with compact().";
            report.add(others.error("Invalid subject_alternative_names", detail));
        }
    }

    fn outline(plan: &mut Plan<'_, '_, Self>) {
        if plan.config().get(Self::CERTIFICATE_BODY).is_unset() {
            plan_names(plan);
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let prior = plan.prior();
        match plan.config().get(Self::CERTIFICATE_BODY).is_unset() {
            true if prior.is_none() => check_method(&plan.config())?,
            true => {}
            false => plan_upload(plan, prior.as_ref())?,
        }
        let Some(prior) = prior else { return Ok(()) };
        if let Some(why) = cx.note(HOPELESS) {
            plan.unknown(Self::STATUS);
            plan.replace(Self::STATUS);
            let summary = format!(
                "The certificate for {} is requested anew",
                prior.domain_name
            );
            cx.warn(summary, why);
        }
        let is_due = match plan.known(Self::EARLY_RENEWAL_DURATION) {
            Some(early) if early == prior.early_renewal_duration => prior.pending_renewal,
            Some(early) => prior.is_due(&early),
            None => true,
        };
        if is_due || prior.pending_renewal {
            plan.unknown(Self::PENDING_RENEWAL);
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let (request, arn) = match self.private_key.is_empty() {
            true => {
                let (request, arn) = Request::send(self.request(cx)?, cx).await?;
                (Some(request), arn)
            }
            false => (None, self.upload()?.create(&self.tags_all, cx).await?),
        };
        (self.id, self.arn) = (arn.clone(), arn);
        cx.commit();
        cx.session.run.notes.add(&remote::MADE, &self.arn);
        let described = issuance::until_described(&self.arn, cx).await;
        request.into_iter().for_each(|it| it.end(cx));
        described.map(|()| Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let arn = if self.arn.is_empty() {
            &self.id
        } else {
            &self.arn
        };
        let arn = arn.clone();
        let held = remote::describe(&arn, cx).await?;
        self.take_in(&held);
        cx.set_note(HOPELESS, issuance::why_requested_anew(&held));
        self.tags_all = remote::tags(&arn, cx).await?;
        (self.id, self.arn) = (arn.clone(), arn);
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if self.arn.is_empty() {
            self.arn.clone_from(&prior.id);
        }
        let arn = &self.arn;
        if UPLOADED.iter().any(|field| cx.changed(*field)) && !self.private_key.is_empty() {
            self.upload()?.replace(arn, cx).await?;
        } else if cx.changed(Self::PENDING_RENEWAL) && prior.is_due(&self.early_renewal_duration) {
            renewal::renew(arn, cx).await?;
        }
        if let Some(options) = self.options.as_ref().filter(|_| cx.changed(Self::OPTIONS)) {
            let request = cx.acm().update_certificate_options().certificate_arn(arn);
            let request = request.options(options.changeable().build());
            cx.call(|| request.clone().send()).await?;
        }
        if cx.is_resuming() {
            issuance::until_described(arn, cx).await?;
        }
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        remote::retag(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        deferral::delete(&self.arn, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            arn: remote::imported_arn(id)?,
            id: id.to_owned(),
            ..Self::default()
        })
    }
}

const UPLOADED: [Field<Certificate, String>; 3] = [
    Certificate::CERTIFICATE_BODY,
    Certificate::CERTIFICATE_CHAIN,
    Certificate::PRIVATE_KEY,
];

impl Certificate {
    fn request(&self, cx: &Context) -> Result<RequestCertificateFluentBuilder> {
        let given =
            |text: &String| Some(text.clone()).filter(|it| !it.is_empty() && it != NO_METHOD);
        let others = (self.subject_alternative_names.iter()).map(|name| name.to_lowercase());
        let others = Vec::from_iter(BTreeSet::from_iter(others));
        let mailings = self.validation_option.iter().map(|each| {
            aws::DomainValidationOption::builder()
                .domain_name(each.domain_name.to_lowercase())
                .validation_domain(each.validation_domain.to_lowercase())
                .build()
        });
        let mailings: Vec<_> = mailings.collect::<Result<_, _>>()?;
        let options = self.options.as_ref().map(|options| {
            let export = given(&options.export).map(|it| it.as_str().into());
            options.changeable().set_export(export).build()
        });
        Ok((cx.acm().request_certificate())
            .domain_name(self.domain_name.to_lowercase())
            .set_subject_alternative_names((!others.is_empty()).then_some(others))
            .set_validation_method(given(&self.validation_method).map(|it| it.as_str().into()))
            .set_domain_validation_options((!mailings.is_empty()).then_some(mailings))
            .set_key_algorithm(given(&self.key_algorithm).map(|it| it.as_str().into()))
            .set_certificate_authority_arn(given(&self.certificate_authority_arn))
            .set_options(options)
            .set_tags(remote::tag_list(&self.tags_all)?))
    }

    fn upload(&self) -> Result<Upload> {
        Upload::parse(
            &self.certificate_body,
            &self.certificate_chain,
            &self.private_key,
        )
    }

    fn is_due(&self, early: &str) -> bool {
        self.renewal_eligibility == aws::RenewalEligibility::Eligible.as_str()
            && renewal::is_due(&self.not_after, early)
    }

    fn take_in(&mut self, held: &aws::CertificateDetail) {
        self.r#type = FromAws::from_aws(held.r#type());
        self.status = FromAws::from_aws(held.status());
        self.not_before = remote::rfc_3339(held.not_before());
        self.not_after = remote::rfc_3339(held.not_after());
        self.renewal_eligibility = FromAws::from_aws(held.renewal_eligibility());
        self.pending_renewal = self.is_due(&self.early_renewal_duration);
        self.renewal_summary = Vec::from_iter(held.renewal_summary().map(|it| Renewal {
            renewal_status: it.renewal_status.to_string(),
            renewal_status_reason: FromAws::from_aws(it.renewal_status_reason()),
            updated_at: remote::rfc_3339(Some(it.updated_at())),
        }));
        // For its first seconds a certificate lacks even its name, which must not plan a replacement.
        if held.domain_name.is_none() && issuance::is_pending(held) {
            return;
        }
        self.domain_name = FromAws::from_aws(held.domain_name());
        self.subject_alternative_names = held.subject_alternative_names().iter().cloned().collect();
        self.certificate_authority_arn = FromAws::from_aws(held.certificate_authority_arn());
        self.key_algorithm = String::from_aws(held.key_algorithm()).replace('-', "_");
        self.options = held.options().map(Options::of);
        let validations = held.domain_validation_options();
        let method = validations.iter().find_map(|it| it.validation_method());
        match (held.r#type(), method) {
            (Some(aws::CertificateType::AmazonIssued), None) => {}
            (Some(aws::CertificateType::AmazonIssued), Some(method)) => {
                self.validation_method = method.to_string();
            }
            _ => self.validation_method = NO_METHOD.to_owned(),
        }
        self.validation_emails = (validations.iter())
            .flat_map(|it| it.validation_emails().iter().cloned())
            .collect();
        self.domain_validation_options = validations.iter().filter_map(Proof::of).collect();
    }
}

#[expect(deprecated, reason = "configurations still set it")]
impl Options {
    fn of(held: &aws::CertificateOptions) -> Self {
        let logging = held.certificate_transparency_logging_preference();
        Self {
            certificate_transparency_logging_preference: logging
                .map_or("ENABLED", |it| it.as_str())
                .to_owned(),
            export: FromAws::from_aws(held.export()),
        }
    }

    fn changeable(&self) -> aws::builders::CertificateOptionsBuilder {
        let logging = self.certificate_transparency_logging_preference.as_str();
        aws::CertificateOptions::builder()
            .certificate_transparency_logging_preference(logging.into())
    }
}

impl Proof {
    fn of(held: &aws::DomainValidation) -> Option<Self> {
        let record = held.resource_record()?;
        Some(Self {
            domain_name: held.domain_name.clone(),
            resource_record_name: record.name.clone(),
            resource_record_type: record.r#type.to_string(),
            resource_record_value: record.value.clone(),
        })
    }

    fn planned(name: &str) -> Value {
        Value::from_iter([
            (Self::DOMAIN_NAME.name, name.into()),
            (Self::RESOURCE_RECORD_NAME.name, Value::Unknown),
            (Self::RESOURCE_RECORD_TYPE.name, Value::Unknown),
            (Self::RESOURCE_RECORD_VALUE.name, Value::Unknown),
        ])
    }
}

fn check_method(config: &View<Certificate>) -> Result {
    let method = config.get(Certificate::VALIDATION_METHOD);
    let authority = config.get(Certificate::CERTIFICATE_AUTHORITY_ARN);
    if (method.is_unset() || method.partial() == NO_METHOD) && authority.is_unset() {
        let detail = "Set validation_method to \"DNS\" or \"EMAIL\", or certificate_authority_arn for a private certificate.";
        return Err(method.error("Missing argument", detail).into());
    }
    Ok(())
}

fn plan_names(plan: &mut Plan<'_, '_, Certificate>) {
    let (config, is_new) = (plan.config(), plan.prior().is_none());
    let method = config.get(Certificate::VALIDATION_METHOD);
    let others = config.get(Certificate::SUBJECT_ALTERNATIVE_NAMES);
    if others.is_null() && plan.known(Certificate::SUBJECT_ALTERNATIVE_NAMES).is_some() {
        return;
    }
    let Some((name, mut names)) = config
        .get(Certificate::DOMAIN_NAME)
        .known()
        .zip(others.known())
    else {
        plan.withhold(Certificate::SUBJECT_ALTERNATIVE_NAMES);
        return;
    };
    if !names.iter().any(|it| it.eq_ignore_ascii_case(&name)) {
        names.insert(name);
    }
    if is_new && method.partial() == aws::ValidationMethod::Dns.as_str() {
        let sent = BTreeSet::from_iter(names.iter().map(|it| it.to_lowercase()));
        let proofs = Value::List(sent.iter().map(|name| Proof::planned(name)).collect());
        plan.set_partly(Certificate::DOMAIN_VALIDATION_OPTIONS, proofs);
    }
    plan.set(Certificate::SUBJECT_ALTERNATIVE_NAMES, names);
}

fn plan_upload(plan: &mut Plan<'_, '_, Certificate>, prior: Option<&Certificate>) -> Result {
    if !UPLOADED.iter().any(|field| plan.changed(*field)) {
        return Ok(());
    }
    if let [Some(body), Some(chain), Some(key)] = UPLOADED.map(|field| plan.known(field)) {
        Upload::parse(&body, &chain, &key)?;
    }
    if prior.is_some_and(|it| it.r#type != aws::CertificateType::Imported.as_str()) {
        plan.replace(Certificate::CERTIFICATE_BODY);
    } else if plan.changed(Certificate::CERTIFICATE_BODY) {
        // The new certificate may have other names.
        plan.unknown(Certificate::DOMAIN_NAME);
        plan.in_place(Certificate::DOMAIN_NAME);
        plan.withhold(Certificate::SUBJECT_ALTERNATIVE_NAMES);
        plan.in_place(Certificate::SUBJECT_ALTERNATIVE_NAMES);
    }
    Ok(())
}

fn check_name(text: &str) -> Result<(), String> {
    match text {
        _ if text.ends_with('.') => {
            Err("cannot end with a period. Remove it, as with trimsuffix()".to_owned())
        }
        _ if text.len() > 253 => Err("must be at most 253 characters long".to_owned()),
        _ => Ok(()),
    }
}
