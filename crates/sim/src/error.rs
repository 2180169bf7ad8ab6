//! AWS's errors.

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiError {
    pub status: u16,
    pub code: &'static str,
    pub message: String,
}

impl ApiError {
    pub fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            code,
            message: message.into(),
        }
    }

    /// Refuses something that AWS has and the simulator lacks. A 400, so that no SDK retries it.
    pub fn not_simulated(what: &str) -> Self {
        Self::new(
            400,
            "NotImplemented",
            format!("The simulator does not implement {what}."),
        )
    }
}
