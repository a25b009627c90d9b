const UNTRUSTED = /SELF_SIGNED_CERT|UNABLE_TO_GET_ISSUER_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE/;

/** Whether an error's code says that no authority that Node knows has signed the certificate. */
export const isUntrustedCertificate = (code: string | null | undefined) => UNTRUSTED.test(code ?? "");

export const UNTRUSTED_CERTIFICATE =
  "The certificate is not trusted. If a private authority signed it, set NODE_EXTRA_CA_CERTS to that authority's file in Landfall's environment (not in .env)";
