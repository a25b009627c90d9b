-- Gives its argument back. Its cost makes the planner compare a column with it in an index, where it is called once,
-- and not row by row. Where a column has few values, the planner would otherwise walk all jobs in order, sure of an
-- early match, for a source or an outcome that has none. It needs a LIMIT above 1, at which the two plans cost alike.
-- Written in SQL, it would be inlined and lose its cost.
CREATE FUNCTION index_key(value anyelement) RETURNS anyelement
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 10000 AS $$ BEGIN RETURN value; END $$;
