//! Route 53's rows of the table behind `--set`.

crate::settings::table! {
    /// How long a change to a zone is PENDING.
    SYNC = seconds("route53_sync", "30");
    /// How long a zone's accelerated recovery takes to go on or off.
    RECOVERY = seconds("route53_recovery", "120");
    /// Route 53's limit on an account's calls: 50 at once and 10 a second, or the former 5 a second.
    RATES = choice("route53_rates", &["current", "old"]);
    /// The rate of record changes for each account, in which an UPSERT counts twice.
    CHANGE_RATE = rate("route53_change_rate", "100");
    /// How many record changes pass at once before that rate applies.
    CHANGE_BURST = count("route53_change_burst", "1500");
    /// Real milliseconds for which a batch of records refuses a second one to its zone.
    WRITE_OVERLAP = count("route53_write_overlap_ms", "5");
    /// Whether PriorRequestNotComplete also lasts for as long as the zone's last change is PENDING.
    BUSY_WHILE_PENDING = flag("route53_busy_while_pending", "false");
    /// Whether an alias record that points at CloudFront needs a distribution with that domain name.
    CHECKS_TARGET = flag("route53_checks_target", "false");
    /// The most records in a page of a zone's listing.
    PAGE_SIZE = count("route53_page_size", "300");
}
