const RELEASE = "1";

/** @returns {Promise<{ statusCode: number, body: string }>} */
export async function handler() {
  return { statusCode: 200, body: RELEASE };
}
