// Code up here runs once for each environment: with provisioned concurrency, before any request.
const RELEASE = "1";

/** @returns {Promise<{ release: string }>} */
export async function handler() {
  return { release: RELEASE };
}
