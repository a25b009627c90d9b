-- pg-boss keeps track of who works on what. What is due stays in these tables, so waiting work carries on.
ALTER TABLE "destinations" DROP COLUMN "lease_holder", DROP COLUMN "lease_until";
ALTER TABLE "bulk_runs" DROP COLUMN "lease_owner", DROP COLUMN "lease_until";
ALTER TABLE "polls" DROP COLUMN "leased_until";
ALTER TABLE "forwards" DROP COLUMN "early_retries";

-- It held only wake-up calls. An app that shares the database may use it too, and then it stays.
DO $$ BEGIN
  IF (SELECT array_agg(identifier) <@ '{drain_destination,bulk}' FROM graphile_worker._private_tasks) THEN
    DROP SCHEMA graphile_worker CASCADE;
  END IF;
EXCEPTION WHEN undefined_table OR invalid_schema_name OR insufficient_privilege THEN NULL;
END $$;
