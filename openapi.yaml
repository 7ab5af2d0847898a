openapi: 3.1.0
info:
  title: Kinesia
  version: 0.1.0
  description: Reads people in images, video and skeleton data.
  license:
    name: Apache-2.0
    identifier: Apache-2.0
security:
- key: []
- {}
paths:
  /v1/pose:
    post:
      operationId: estimate_pose
      tags:
      - pose
      summary: Find everyone in an image, with their joints and joint angles.
      parameters:
      - name: max_people
        in: query
        description: The most people to return.
        schema:
          type: integer
          minimum: 1
          maximum: 100
          default: 10
      - name: skeleton
        in: query
        description: The layout of the joints.
        schema:
          enum:
          - blazepose33
          - body25
          - coco17
          - kinect20
          - openpose18
          default: blazepose33
      - name: mirrored
        in: query
        description: 'The image is a selfie view: sides swap names, never coordinates.'
        schema:
          type: boolean
          default: false
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                image:
                  type: string
                  description: Base64, bare or as a data URI.
              required:
              - image
          multipart/form-data:
            schema:
              type: object
              properties:
                image:
                  type: string
                  format: binary
              required:
              - image
          application/octet-stream:
            schema:
              type: string
              format: binary
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PoseResult'
        default:
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/overlay:
    post:
      operationId: draw_overlay
      tags:
      - scenes
      summary: Get the image back, upright, with the results drawn on it.
      parameters:
      - name: max_people
        in: query
        description: The most people to return.
        schema:
          type: integer
          minimum: 1
          maximum: 100
          default: 10
      - name: skeleton
        in: query
        description: The layout of the joints.
        schema:
          enum:
          - blazepose33
          - body25
          - coco17
          - kinect20
          - openpose18
          default: blazepose33
      - name: mirrored
        in: query
        description: 'The image is a selfie view: sides swap names, never coordinates.'
        schema:
          type: boolean
          default: false
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                image:
                  type: string
                  description: Base64, bare or as a data URI.
              required:
              - image
          multipart/form-data:
            schema:
              type: object
              properties:
                image:
                  type: string
                  format: binary
              required:
              - image
          application/octet-stream:
            schema:
              type: string
              format: binary
      responses:
        '200':
          description: OK
          content:
            image/jpeg:
              schema:
                type: string
                format: binary
        default:
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /health:
    get:
      operationId: get_health
      tags:
      - service
      summary: Ask whether requests can be answered.
      security:
      - {}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /v1/tickets:
    post:
      operationId: create_ticket
      tags:
      - service
      summary: Get a ticket for a socket, a feed or an artifact, to which a browser can add no header.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TicketRequest'
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ticket'
        default:
          description: A problem
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
    ticket:
      type: apiKey
      in: query
      name: ticket
  schemas:
    Box:
      title: Box
      description: A rectangle, from its top left corner.
      type: object
      properties:
        x:
          type: number
          minimum: -1000000000.0
          maximum: 1000000000.0
        y:
          type: number
          minimum: -1000000000.0
          maximum: 1000000000.0
        width:
          type: number
          minimum: -1000000000.0
          maximum: 1000000000.0
        height:
          type: number
          minimum: -1000000000.0
          maximum: 1000000000.0
      required:
      - x
      - y
      - width
      - height
    Health:
      title: Health
      description: The service can answer. `workers` counts those that serve each queue.
      type: object
      properties:
        status:
          type: string
        version:
          type: string
        workers:
          type: object
          additionalProperties:
            type: integer
      required:
      - status
      - version
      - workers
    ImageSize:
      title: ImageSize
      description: Pixels of the original image, turned upright.
      type: object
      properties:
        width:
          type: integer
        height:
          type: integer
      required:
      - width
      - height
    Keypoint:
      title: Keypoint
      description: 'A joint. `x` and `y` are null where it is unknown, and `z` where there is no depth.


        `z` is on the scale of `x`, from the hips or the wrist, and negative towards the camera.'
      type: object
      properties:
        name:
          type: string
        x:
          anyOf:
          - type: number
            minimum: -1000000000.0
            maximum: 1000000000.0
          - type: 'null'
        y:
          anyOf:
          - type: number
            minimum: -1000000000.0
            maximum: 1000000000.0
          - type: 'null'
        z:
          anyOf:
          - type: number
            minimum: -1000000000.0
            maximum: 1000000000.0
          - type: 'null'
        score:
          type: number
      required:
      - name
      - x
      - y
      - z
      - score
    Person:
      title: Person
      description: 'Someone in an image. Left and right are their own.


        `angles` holds the shoulders, elbows, hips and knees in degrees, 180 when straight, and null

        where a joint is unseen.'
      type: object
      properties:
        box:
          $ref: '#/components/schemas/Box'
        score:
          type: number
        skeleton:
          type: string
        keypoints:
          type: array
          items:
            $ref: '#/components/schemas/Keypoint'
        angles:
          type: object
          additionalProperties:
            anyOf:
            - type: number
            - type: 'null'
      required:
      - box
      - score
      - skeleton
      - keypoints
      - angles
    PoseResult:
      title: PoseResult
      description: Everyone in an image, largest first.
      type: object
      properties:
        image:
          $ref: '#/components/schemas/ImageSize'
        people:
          type: array
          items:
            $ref: '#/components/schemas/Person'
      required:
      - image
      - people
    Problem:
      title: Problem
      description: An RFC 9457 problem. `detail` names the cause and the cure.
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        detail:
          type: string
      required:
      - type
      - title
      - status
      - detail
    Ticket:
      title: Ticket
      description: Stands in for the key on one path, as `?ticket=`, for `expires_in` seconds.
      type: object
      properties:
        ticket:
          type: string
        expires_in:
          type: integer
      required:
      - ticket
      - expires_in
    TicketRequest:
      title: TicketRequest
      type: object
      properties:
        path:
          description: A socket, a feed or an artifact.
          type: string
          maxLength: 500
          pattern: ^/v1/
      required:
      - path
      additionalProperties: false
