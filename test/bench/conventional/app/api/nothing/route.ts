/** The ceiling for any Next route: it does not even read the request. */
export function POST() {
  return Response.json({ verdict: "accepted" });
}
