ALTER TABLE users DROP CONSTRAINT users_role_check,
  ADD CHECK (role = ANY ('{admin, operator, viewer}')) NOT VALID;

ALTER TABLE access_links DROP CONSTRAINT access_links_role_check,
  ADD CHECK (role = ANY ('{admin, operator, viewer}')) NOT VALID;

ALTER TABLE api_tokens DROP CONSTRAINT api_tokens_scopes_check,
  ADD CHECK (scopes <@ '{read, expect, operate, admin}') NOT VALID;
