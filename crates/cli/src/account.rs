//! The options of every command that calls AWS.

use awsedge_provider::{Account, Error};

#[derive(clap::Args)]
pub struct AccountArgs {
    /// A profile in the shared AWS configuration
    #[arg(long)]
    profile: Option<String>,
    /// Where to look for regional objects, such as code signing configs; most are global [default: from the environment or profile, else us-east-1]
    #[arg(long)]
    region: Option<String>,
}

impl AccountArgs {
    pub async fn connect(self) -> Result<Account, Error> {
        Account::connect(self.profile, self.region).await
    }
}
