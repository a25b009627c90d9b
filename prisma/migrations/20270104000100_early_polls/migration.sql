-- fal deletes large results after six minutes, so its waiting jobs are polled now. Their deadlines stay.
UPDATE polls SET due_at = now()
WHERE due_at > now() AND source_id IN (SELECT id FROM sources WHERE provider = 'fal');
