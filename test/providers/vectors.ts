import type { ProviderName } from "@/lib/providers/registry";

interface Vector {
  origin: string;
  provider: ProviderName;
  secrets: string[];
  settings?: object;
  seconds: number;
  headers: Record<string, string>;
  body: string;
}

/** The private key of the fal vector. */
export const FAL_VECTOR_KEY = "07".repeat(32);

const standardWebhooks = {
  origin: "Standard Webhooks project's",
  secrets: ["whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"],
  seconds: 1614265330,
  headers: {
    "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
    "webhook-timestamp": "1614265330",
    "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  },
  body: '{"test": 2432232314}',
};

/** The secrets are public test values. OpenRouter and fal publish no vector, so theirs follow their documents. */
export const VECTORS: Vector[] = [
  { ...standardWebhooks, provider: "standard" },
  { ...standardWebhooks, provider: "replicate" },
  {
    origin: "sume-python",
    provider: "sume",
    secrets: ["s3cret"],
    seconds: 1700000000,
    headers: {
      "x-sume-webhook-timestamp": "1700000000",
      "x-sume-webhook-signature": "sume-v1=babfa8b593140ee3160bea38210f8fea6712e1f6e073328eb52c4e965bc0ab8d",
    },
    body: "hello",
  },
  {
    origin: "openai-node",
    provider: "openai",
    secrets: ["whsec_RdvaYFYUXuIFuEbvZHwMfYFhUf7aMYjYcmM24+Aj40c="],
    seconds: 1750861210,
    headers: {
      "webhook-id": "wh_685c059ae39c8190af8c71ed1022a24d",
      "webhook-timestamp": "1750861210",
      "webhook-signature": "v1,gUAg4R2hWouRZqRQG4uJypNS8YK885G838+EHb4nKBY=",
    },
    body: '{"id": "evt_685c059ae3a481909bdc86819b066fb6", "object": "event", "created_at": 1750861210, "type": "response.completed", "data": {"id": "resp_123"}}',
  },
  {
    origin: "self-made",
    provider: "openrouter",
    secrets: ["inbox-test-secret"],
    seconds: 1798876800,
    headers: {
      "x-openrouter-signature":
        "t=1798876800,v1=a552048d6ee54a06c5c6d1e97e094b1997982289f0d6f05ca8bebcc476ae8cef",
    },
    body: '{"type":"video.generation.expired","created_at":"2027-01-02T08:00:00.000Z","data":{"id":"job_kat","status":"expired"}}',
  },
  {
    origin: "self-made",
    provider: "fal",
    secrets: [],
    settings: { userId: "user-kat" },
    seconds: 1798876800,
    headers: {
      "x-fal-webhook-request-id": "req-kat",
      "x-fal-webhook-user-id": "user-kat",
      "x-fal-webhook-timestamp": "1798876800",
      "x-fal-webhook-signature":
        "cc8c2f47cd86378d035116a28edb5111635ac69d69b974df5a540f80fd782bf10088decd6042dd5f81dee8f4bf7c413885e377369519f00de34242a719f4ac0a",
    },
    body: '{"request_id":"req-kat","status":"OK","payload":{}}',
  },
];
