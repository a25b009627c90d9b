import type { ErrorCategory } from "@/lib/common/words";
import { type JobError, OUTPUTS_DELETED } from "../types";
import { REQUESTS_FAILED } from "./batches";
import { readName } from "./fields";

interface Rule {
  category: ErrorCategory;
  /** Whether the same request may work later, unless the provider says. */
  retryable: boolean;
  /** Matched in a code, in lower case and without its punctuation, or in an HTTP status. */
  codes: string[];
  /** Matched in a message, from the start of a word. */
  phrases: string[];
}

/** The first that matches decides, so the narrower ones come first: `image_content_policy_violation` is no bad image. */
const RULES: Rule[] = [
  {
    category: "content_policy",
    retryable: false,
    codes: ["policy|moderat|nsfw|safety|contentfilter|sensitive|copyright|^e005$"],
    phrases: [
      "nsfw\\b|flagged\\b|content moderat|moderated\\b|moderation (system|check|filter)|(by|pass|failed) moderation",
      "content (polic|filter|checker|violat)|usage (polic|guideline)|responsible ai|policy violation",
      "safety (filter|system|check|polic|guideline|reason)|due to safety|copyright",
      "(sensitive|inappropriate|unsafe|prohibited|explicit) (content|information|material|word)",
    ],
  },
  {
    category: "billing",
    retryable: false,
    codes: ["billing|payment|credit|balance(?!r)|funds|insufficientquota|^quota$|spend(ing)?limit|^402$"],
    phrases: [
      "(insufficient|not enough|out of|no more|exhausted) (credit|fund|balance|quota)",
      "payment (required|method)|billing (hard )?limit|spend(ing)? limit|exceeded your current quota",
      "balance (is too low|is exhausted|does not cover)",
    ],
  },
  {
    category: "rate_limited",
    retryable: true,
    codes: [
      "ratelimit|toomanyrequests|throttl|concurren|queuefull|quotaexceeded|resourceexhausted|^429$",
      // OpenAI's limit on the tokens that wait in batches.
      "^tokenlimitexceeded$",
    ],
    phrases: [
      "rate.?limit|too many (\\w+ )?requests|throttled|concurrency limit|quota exceeded|queue is full",
    ],
  },
  {
    category: "timeout",
    retryable: true,
    // Deleted outputs were read too late: nothing was wrong with the model or the request.
    codes: [`timeout|timedout|deadline|^(batch|job)?expired$|^${plain(OUTPUTS_DELETED)}$|^(408|504|e6716)$`],
    phrases: ["timed? ?out\\b|deadline|ran out of time|time limit|took too long|time to live"],
  },
  {
    category: "invalid_input",
    retryable: false,
    codes: [
      "invalid|validation|badrequest|unsupported|notsupported|rejected|valueerror|typeerror|^missing",
      "too(large|small|long|short)|^(greater|less)than|^(oneof|multipleof|enum)$|facedetection|nomedia",
      "(imageload|imageparse|filedownload)error|failedtodownload|empty(image)?file|filenotfound",
      "maxoutputtokens|contextlength|^(400|413|415|422)$",
    ],
    phrases: [
      "(invalid|unsupported|malformed|missing|corrupt\\w*) (\\w+ ){0,2}(input|image|video|audio|file|prompt|param|arg|value|url|format|request|size|dimension|aspect|resolution|duration|field)",
      "(input|image|video|audio|file|prompt|url) (\\w+ ){0,2}(invalid|unreadable|corrupt|not accepted|could not be (read|decoded|fetched|downloaded))",
      "(failed to|could not|cannot|unable to) (download|fetch|decode|identify|read|open|load) (\\w+ ){0,2}(input|image|video|audio|url)",
      "validation (error|failed)|bad request|4\\d\\d client error|no faces? (was |were )?(detected|found)",
      "too (large|small|long|short|big)\\b|must be (at |between|one of|less|greater|divisible|a multiple)|(is|field) required|not supported",
    ],
  },
  {
    category: "provider_error",
    retryable: true,
    codes: [
      "internal|server|unavailable|overload|capacity|upstream|downstream|provider|^runner|outofmemory",
      "^(pa|e1000|e1001|e8367|e8765|e9243)$",
    ],
    phrases: [
      "internal (\\w+ )?error|server error|unexpected error|bad gateway|unavailable|overloaded|high demand|at capacity",
      "out of memory|oom\\b|cuda\\b|crashed|interrupted|health check|upstream|downstream",
      "connection (reset|refused|error|closed|aborted)|not (valid json|json serializable)",
    ],
  },
];

const MATCHERS = RULES.map(({ category, codes, phrases }) => ({
  category,
  code: new RegExp(codes.join("|")),
  message: new RegExp(`\\b(${phrases.join("|")})`, "i"),
}));

const QUOTED_STATUS = /\b(?:status(?: code)?|HTTP(?: error)?|error code|answered):? ([45]\d\d)\b/i;
const LINKS = /\b(?:https?|data):\S+/gi;

function plain(code: string): string {
  return code.toLowerCase().replace(/[^a-z\d]/g, "");
}

function categoryOfCodes(codes: string[]): ErrorCategory | undefined {
  return codes.flatMap((code) => MATCHERS.find((matcher) => matcher.code.test(code))?.category ?? [])[0];
}

function categoryOf(codes: string[], message: string): ErrorCategory {
  const words = message.replace(LINKS, "");
  const named = categoryOfCodes(codes);
  const described = MATCHERS.find((matcher) => matcher.message.test(words))?.category;
  // Providers file these two under their code for any refused request.
  if (named === "invalid_input" && (described === "content_policy" || described === "billing"))
    return described;
  // Any failure can surface as a 500, and a quoted status may be that of an input's host.
  const statuses = [...codes, QUOTED_STATUS.exec(words)?.[1] ?? ""];
  const isServerError = statuses.some((status) => /^5\d\d$/.test(status));
  return named ?? described ?? categoryOfCodes(statuses) ?? (isServerError ? "provider_error" : "unknown");
}

/** What a provider says of an error, beside its code and message. Values of the wrong type are ignored. */
interface Flags {
  /** Tells more than the code does. */
  reason?: unknown;
  /** Tells less: the provider's own class of errors, or an HTTP status. */
  family?: unknown;
  retryable?: unknown;
}

/** Gives an error its category, and says whether to retry where that is known. A category that it has stays. */
export function classify(error: JobError | null, { reason, family, retryable }: Flags = {}): JobError | null {
  if (!error || (error.category && error.category !== "unknown")) return error;
  const codes = [reason, error.code, typeof family === "number" ? String(family) : family]
    .flatMap((code) => readName(code) ?? [])
    .map(plain);
  // The message of a batch's failures is Landfall's own, and each request had a cause of its own.
  const category = categoryOf(codes, error.code === REQUESTS_FAILED ? "" : error.message);
  const mayRetry =
    typeof retryable === "boolean"
      ? retryable
      : (error.retryable ?? RULES.find((rule) => rule.category === category)?.retryable);
  return { ...error, category, ...(mayRetry !== undefined && { retryable: mayRetry }) };
}
