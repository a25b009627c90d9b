CREATE TABLE "prices" (
    "id" SERIAL NOT NULL,
    "model" TEXT COLLATE "C" NOT NULL,
    "source_id" INTEGER,
    "usd" DECIMAL(20,10) NOT NULL,
    "per" TEXT NOT NULL CHECK (per = ANY ('{job, output, second}')),
    "starts_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "prices_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "prices_model_idx" ON "prices"("model");

CREATE TABLE "spend_limit" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "daily_usd" DECIMAL(20,10),
    "time_zone" TEXT NOT NULL DEFAULT 'UTC',

    CONSTRAINT "spend_limit_pkey" PRIMARY KEY ("id")
);
