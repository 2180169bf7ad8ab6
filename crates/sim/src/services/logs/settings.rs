//! The rows of CloudWatch Logs in the table behind `--set`.

crate::settings::table! {
    /// How long after a line is logged it can be read.
    LOG_DELAY = seconds("log_delay", "0");
    /// The most events in a page of a log.
    LOG_PAGE_SIZE = count("log_page_size", "10000");
    /// Real milliseconds for which a write to a log delivery refuses another that shares its source or destination.
    DELIVERY_WRITE_OVERLAP = count("delivery_write_overlap_ms", "20");
    /// The error for a distribution's delivery source outside us-east-1.
    DELIVERY_REGION_ERROR = choice("delivery_region_error", &["validation", "denied", "not_found"]);
    /// The error for deleting a source or a destination that a delivery uses.
    DELIVERY_IN_USE_ERROR = choice("delivery_in_use_error", &["conflict", "validation"]);
    /// Giving a delivery destination another output format.
    OUTPUT_FORMAT_CHANGE = choice("output_format_change", &["refused", "allowed"]);
    /// Whether a delivery source outlives its distribution, goes with it along with its deliveries, or blocks its delete.
    SOURCE_OF_DELETED = choice("source_of_deleted_distribution", &["outlives", "goes", "blocks"]);
    /// A delivery whose bucket is missing, or whose caller may not add its statement to the policy.
    DELIVERY_WITHOUT_GRANT = choice("delivery_without_grant", &["created", "refused"]);
    /// Whether deleting a delivery takes its statement out of the policy again.
    DELIVERY_GRANT_REMOVED = flag("delivery_grant_removed", "false");
}
