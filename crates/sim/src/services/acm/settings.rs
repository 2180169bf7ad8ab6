//! ACM's rows of the table behind `--set`.

crate::settings::table! {
    /// How long after its validation record resolves a name is validated, and how long a private authority takes.
    VALIDATION = seconds("certificate_validation", "30");
    /// How long a new certificate can be neither described nor listed.
    UNSEEN = seconds("certificate_unseen", "0");
    /// How long each of a new certificate's validation records takes to show, one after another.
    RECORD_LAG = seconds("certificate_record_lag", "0");
    /// How long ACM still counts a distribution as a user after it has let go.
    RELEASE = seconds("certificate_release", "60");
    /// What a name's validation record is the same for.
    RECORD_SCOPE = choice("validation_record_scope", &["account", "everyone", "certificate"]);
    /// What becomes of a request to turn transparency logging off.
    OPT_OUT = choice("transparency_opt_out", &["echoed", "ignored", "refused"]);
    /// Whether a load balancer uses every issued certificate.
    BALANCER = flag("certificate_balancer", "false");
    /// How many names a requested certificate may have.
    NAME_QUOTA = count("certificate_name_quota", "10");
    /// How many ACM calls of one kind pass at once before its rate applies.
    BURST = count("acm_burst", "10");
}
