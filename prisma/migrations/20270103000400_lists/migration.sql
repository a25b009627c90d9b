SELECT pg_advisory_xact_lock(hashtext('job_summaries'));
-- Also keeps writers out until the summaries below are whole.
DROP INDEX "jobs_error_idx";

CREATE FUNCTION fold_case(text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN lower($1 COLLATE "default");

-- The locale C folds only ASCII, and a Turkish one folds I its own way. There, another collation stands in.
DO $$
DECLARE
  candidate regcollation;
  folds boolean;
BEGIN
  IF fold_case('ÉI') = 'éi' THEN RETURN; END IF;
  FOR candidate IN
    SELECT oid FROM pg_collation
    WHERE collname ~* '^(pg_c_utf8|(C|en_US)\.utf-?8|und-x-icu)$'
      AND collencoding IN (-1, pg_char_to_encoding('UTF8'))
    ORDER BY collprovider, collname
  LOOP
    BEGIN
      EXECUTE format('SELECT lower(%L COLLATE %s) = %L', 'ÉI', candidate, 'éi') INTO folds;
    EXCEPTION WHEN feature_not_supported OR invalid_parameter_value THEN
      -- The catalog lists it, but this server cannot load it.
      folds := false;
    END;
    CONTINUE WHEN NOT folds;
    EXECUTE format('CREATE OR REPLACE FUNCTION fold_case(text) RETURNS text
      LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN lower($1 COLLATE %s)', candidate);
    RETURN;
  END LOOP;
END $$;

-- Each text, number and boolean at any depth, on a line of its own. Strict, so a job without metadata pays nothing.
CREATE FUNCTION metadata_values(metadata jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  leaves jsonb := jsonb_path_query_array(metadata,
    'strict $.** ? (@.type() == "string" || @.type() == "number" || @.type() == "boolean")');
  lines text := '';
BEGIN
  FOR place IN 0 .. jsonb_array_length(leaves) - 1 LOOP
    lines := lines || E'\n' || (leaves ->> place);
  END LOOP;
  RETURN lines;
END $$;

-- An error's message with * for each id, so that one fault counts as one. Sizes, limits and names stay.
CREATE OR REPLACE FUNCTION job_error_group(error jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  message text COLLATE "C" := left(error ->> 'message', 300);
  token text COLLATE "C";
  part text COLLATE "C";
  prefix text COLLATE "C";
BEGIN
  -- This runs as a webhook is stored, and most messages are plain words that need no closer look.
  FOREACH token IN ARRAY CASE WHEN message ~ '[\d_-]|[A-Za-z][A-Z]|[A-Za-z]{21}|[a-fA-F]{8}'
    THEN regexp_split_to_array(message, '[^\w-]+') ELSE '{}' END
  LOOP
    CONTINUE WHEN length(token) < 8;
    prefix := '';
    FOREACH part IN ARRAY string_to_array(replace(token, '-', '_'), '_') LOOP
      IF length(part) >= 6 AND (
        prefix IN ('req', 'resp', 'evt', 'msg', 'pred', 'ftjob', 'chatcmpl')
        OR prefix IN ('request', 'job', 'run', 'task', 'batch', 'video', 'file', 'gen', 'trace', 'user', 'org')
          AND (length(part) >= 16 OR part ~ '\d|[a-z][A-Z]') AND part !~ '^\d+x\d+$'
        -- Hexadecimal, which takes in UUIDs; a long number; more small letters than a word has.
        OR length(part) >= 8 AND part ~* '^[0-9a-f]+$' AND part ~ '\D'
        OR part ~ '^(\d{10,}|[a-z]{21,})$'
        -- Anything else that is long, and neither a size nor words run together, as in CUDAOutOfMemoryError.
        OR length(part) >= 12 AND part !~ '^(\d+x)+\d+$' AND part !~
          '^([a-z]{3,}|[A-Z]{2,5})?((([A-Z][b-df-hj-np-tv-z]{0,3}[aeiouy][a-z]*|[AEIOU][a-z]+|Http)([A-Z]{2,5})?|\d{1,3}(?=[A-Z]|$)))*$|^[A-Z]{1,20}$'
      ) THEN
        message := replace(message, token, '*');
        EXIT;
      END IF;
      prefix := part;
    END LOOP;
  END LOOP;
  RETURN nullif(btrim(left(message, 200), E' \t\r\n'), '');
END $$;

CREATE INDEX "jobs_error_idx" ON "jobs"(job_error_group("error"), "source_id", "outcome", "created_at", "seq") WHERE "error" IS NOT NULL;

-- Errors are counted afresh from the jobs as they now stand, so no old group and no erased text is left.
UPDATE job_changes SET error_group = NULL WHERE error_group IS NOT NULL;
DELETE FROM job_summaries WHERE facet = 'error';
WITH failures AS MATERIALIZED (
  SELECT job_error_group(error) AS value, created_at, source_id, outcome, cost_usd
  FROM jobs WHERE error IS NOT NULL AND NOT test
)
INSERT INTO job_summaries (facet, minutes, start, value, source_id, outcome, jobs, costed, cost_usd)
SELECT 'error', minutes, date_bin(make_interval(mins => minutes), created_at, 'epoch'), value, source_id, outcome,
  count(*), count(cost_usd), coalesce(sum(cost_usd), 0)
FROM failures, unnest(ARRAY[1440, 240, 60, 15]) AS minutes
WHERE value IS NOT NULL GROUP BY 2, 3, 4, 5, 6;
