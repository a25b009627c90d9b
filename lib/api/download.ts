/** Bytes from outside, which a browser must save and never render. */
export function download(bytes: BodyInit, filename: string): Response {
  return new Response(bytes, {
    headers: {
      "content-type": "application/octet-stream",
      "content-disposition": `attachment; filename="${filename}"`,
      "content-security-policy": "default-src 'none'; sandbox",
    },
  });
}
