import { errorResponse } from "@/lib/api/error-response";
import { AppError } from "@/lib/common/errors";

function notFound() {
  return errorResponse(new AppError("not_found", "There is no such route. /api-reference lists them all."));
}

export { notFound as DELETE, notFound as GET, notFound as PATCH, notFound as POST, notFound as PUT };
