schema: schema/*.graphql
generates:
  src/api/generated/resolvers.ts:
    plugins: [typescript, typescript-resolvers]
    config:
      useTypeImports: true
      strictScalars: true
      scalars:
        DateTime: Date
      contextType: ../context#Context
      mapperTypeSuffix: Row
      mappers:
        Review: ../database/entities#Review
        Shop: ../database/entities#Shop
        ShopType: ../database/entities#ShopType
        User: ../database/entities#User
        Voucher: ../database/entities#Voucher
config:
  # The library declares @cache at run time.
  assumeValidSDL: true
