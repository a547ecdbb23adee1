import { z } from 'zod';

/** The part of JSON Schema that a CRD's structural schema may use, as far as a RoutePolicy needs it. */
export interface StructuralSchema {
  type: string;
  description?: string;
  enum?: string[];
  format?: string;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  maxItems?: number;
  required?: string[];
  properties?: Record<string, StructuralSchema>;
  items?: StructuralSchema;
}

export function structuralSchemaOf(declaration: z.ZodType): StructuralSchema {
  const { $schema, ...schema } = z.toJSONSchema(declaration, {
    override({ jsonSchema }) {
      // A CRD may not have it beside `properties`. The API server refuses or drops unknown fields by itself.
      delete jsonSchema.additionalProperties;
    },
  });
  return schema as StructuralSchema;
}
